// The chosen ranks' balance, and the costliest functions across them.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/rank_rows.h"

enum { USUAL_COUNT = 100 };

static void write_cost(const Query *query, const char *key, const Measure *measure, int64_t cost,
                       int64_t whole) {
  reply_plain_figure(query, key, cost, measure_decimals(measure), measure->unit, whole);
}

static void write_ranks(const Query *query, const Balance *balance) {
  Json *json = query->json;
  int64_t greatest = 0;
  for (size_t i = 0; i < balance->index.count; i++)
    for (MpiUse use = 0; use < MPI_USE_COUNT; use++)
      greatest = value_max(greatest, balance->ranks[i].costs[use]);
  reply_text(query, "event", balance->measure.name);
  if (balance->index.count > 1 && balance->sum.costs[MPI_USE_NONE] > 0)
    reply_text(query, "imbalance", str_format(query->arena, "%.2f", mpi_imbalance(balance)));
  json_begin_array(json_key(json, "ranks"));
  for (size_t i = 0; i < balance->index.count; i++) {
    json_begin_object(json);
    json_integer(json_key(json, "rank"), balance->index.numbers[i]);
    reply_text(query, "host", profile_string(balance->graph->profile, balance->index.hosts[i]));
    for (MpiUse use = 0; use < MPI_USE_COUNT; use++)
      write_cost(query, MPI_USE_KEYS[use], &balance->measure, balance->ranks[i].costs[use],
                 greatest);
    json_end_object(json);
  }
  json_end_array(json);
}

static const Spread *spread_of(const SpreadRow *function, const Paging *paging) {
  return paging->sort == SORT_INCLUSIVE && function->inclusive ? function->inclusive
                                                               : function->self;
}

bool route_ranks(Query *query) {
  Paging paging = {.sort =
                       arguments_flag(query->arguments, "inclusive") ? SORT_INCLUSIVE : SORT_SELF,
                   .top = USUAL_COUNT};
  if (!arguments_count(query->arguments, "count", &paging.top, query->error))
    return false;
  RankRows rows = rank_rows(query->arena, query->graph, query->shown[0], &paging);
  write_ranks(query, &rows.balance);
  Json *json = query->json;
  reply_text(query, "caveat", rows.caveat);
  reply_text(query, "functions_event", rows.measure->name);
  json_begin_array(json_key(json, "functions"));
  for (const SpreadRow *function = rows.functions; function < rows.functions + rows.count;
       function++) {
    const Spread *spread = spread_of(function, &paging);
    int64_t whole = spread_of(rows.functions, &paging)->greatest;
    json_begin_object(json);
    reply_name(query, &function->row);
    write_cost(query, "least", rows.measure, spread->least, whole);
    write_cost(query, "mean", rows.measure, spread_mean(spread, &rows.index), whole);
    write_cost(query, "greatest", rows.measure, spread->greatest, whole);
    json_integer(json_key(json, "greatest_rank"), spread->greatest_rank);
    json_end_object(json);
  }
  json_end_array(json);
  return true;
}
