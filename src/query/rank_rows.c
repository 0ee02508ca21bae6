#include "query/rank_rows.h"

#include "query/breakdown.h"

const char *const MPI_USE_KEYS[MPI_USE_COUNT] = {"work", "mpi_wait", "mpi_set_up", "runnable"};

static int order(const SpreadRow *a, const SpreadRow *b, const Spread *first,
                 const Spread *second) {
  if (first->greatest != second->greatest)
    return first->greatest > second->greatest ? -1 : 1;
  return str_compare(a->row.full_name, b->row.full_name)
             ?: (a->row.id > b->row.id) - (a->row.id < b->row.id);
}

static int compare_self(const void *left, const void *right) {
  const SpreadRow *a = left, *b = right;
  return order(a, b, a->self, b->self);
}

static int compare_inclusive(const void *left, const void *right) {
  const SpreadRow *a = left, *b = right;
  return order(a, b, a->inclusive, b->inclusive);
}

RankRows rank_rows(Arena *arena, const Graph *graph, const Measure *measure, const Paging *paging) {
  RankRows rows = {mpi_balance(arena, graph, measure), ranks_index(arena, graph->profile),
                   .measure = measure, .caveat = ranks_caveat(arena, graph->profile)};
  if (!rows.index.count)
    return rows;
  const Spread *self = ranks_spread_self(arena, graph, &rows.index, measure, NULL);
  const Spread *inclusive = ranks_spread_inclusive(arena, graph, &rows.index, measure);
  Paging unlimited = *paging;
  unlimited.top = SIZE_MAX;
  unlimited.measure = measure;
  Page page = rows_page(arena, graph, breakdown_rows(arena, graph, BY_FUNCTION), &unlimited);
  rows.functions = arena_new(arena, page.rows.count, sizeof *rows.functions);
  for (const Row *row = page.rows.items; row < page.rows.items + page.rows.count; row++)
    rows.functions[rows.count++] =
        (SpreadRow){*row, &self[row->id], inclusive ? &inclusive[row->id] : NULL};
  qsort(rows.functions, rows.count, sizeof *rows.functions,
        inclusive && paging->sort == SORT_INCLUSIVE ? compare_inclusive : compare_self);
  rows.count = rows.count < paging->top ? rows.count : paging->top;
  rows.left_out = page.left_out + page.rows.count - rows.count;
  return rows;
}

static void write_spread(Json *json, const RankRows *rows, const Spread *spread) {
  uint32_t decimals = measure_decimals(rows->measure);
  if (!spread) {
    json_null(json);
    return;
  }
  json_begin_object(json);
  json_decimal(json_key(json, "least"), spread->least, decimals);
  json_decimal(json_key(json, "mean"), spread_mean(spread, &rows->index), decimals);
  json_decimal(json_key(json, "greatest"), spread->greatest, decimals);
  json_integer(json_key(json, "least_rank"), spread->least_rank);
  json_integer(json_key(json, "greatest_rank"), spread->greatest_rank);
  json_end_object(json);
}

static void write_ranks(Json *json, const Balance *balance) {
  json_string(json_key(json, "ranks_event"), balance->measure.name);
  json_begin_array(json_key(json, "ranks"));
  for (size_t i = 0; i < balance->index.count; i++) {
    json_begin_object(json);
    json_integer(json_key(json, "rank"), balance->index.numbers[i]);
    json_string(json_key(json, "host"),
                profile_string(balance->graph->profile, balance->index.hosts[i]));
    for (MpiUse use = 0; use < MPI_USE_COUNT; use++)
      json_decimal(json_key(json, MPI_USE_KEYS[use]), balance->ranks[i].costs[use],
                   measure_decimals(&balance->measure));
    json_end_object(json);
  }
  json_end_array(json);
}

void rank_rows_write(Json *json, const RankRows *rows) {
  if (!rows->index.count)
    return;
  write_ranks(json, &rows->balance);
  if (rows->caveat.size)
    json_string(json_key(json, "ranks_caveat"), rows->caveat);
  json_string(json_key(json, "across_ranks_event"), rows->measure->name);
  json_begin_array(json_key(json, "across_ranks"));
  for (const SpreadRow *function = rows->functions; function < rows->functions + rows->count;
       function++) {
    json_begin_object(json);
    json_string(json_key(json, "name"), function->row.name);
    json_string(json_key(json, "full_name"), function->row.full_name);
    json_string(json_key(json, "object"), function->row.object);
    write_spread(json_key(json, "self"), rows, function->self);
    write_spread(json_key(json, "inclusive"), rows, function->inclusive);
    json_end_object(json);
  }
  json_end_array(json);
}
