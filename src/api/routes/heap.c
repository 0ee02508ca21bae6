// The heap over time of the chosen part with the highest peak, who holds it at one moment, and the
// sizes and ages of blocks; each with the selection's part.
#include "analysis/heap_sites.h"
#include "api/reply.h"
#include "api/routes/routes.h"
#include "base/decimal.h"
#include "query/heap_chart.h"

static void write_bytes(Json *json, int64_t bytes) {
  json_string(json, str_from(decimal_plain(bytes, 0).text));
}

static void write_if_any(const Query *query, const char *key, int64_t count) {
  if (count)
    reply_count(query, key, count);
}

static void write_moment(const Query *query, const HeapChart *chart, size_t at) {
  const Moment *moment = &chart->moments[at];
  const Division *division = &chart->divisions[at];
  Json *json = query->json;
  json_begin_object(json);
  reply_count(query, "time", moment->time);
  reply_count(query, "live", moment->live_bytes);
  write_if_any(query, "overhead", moment->overhead_bytes);
  write_if_any(query, "stacks", moment->stack_bytes);
  write_if_any(query, "resident", moment->resident_bytes);
  write_if_any(query, "mapped", moment->mapped_bytes);
  write_if_any(query, "most_mapped", moment->most_mapped_bytes);
  write_if_any(query, "allocations", moment->allocations);
  write_if_any(query, "temporaries", moment->temporaries);
  write_if_any(query, "selected", division->marked);
  reply_flag(query, "estimate", !(moment->flags & MOMENT_IS_DETAILED) && moment->live_bytes);
  json_begin_array(json_key(json, "bands"));
  for (size_t band = 0; band < chart->band_count; band++)
    write_bytes(json, division->bands[band]);
  write_bytes(json, division->rest);
  json_end_array(json);
  json_end_object(json);
}

static bool find_charts(const Query *query, const Scope *marked, HeapCharts *charts) {
  size_t kind = HOLDER_OWN;
  if (!arguments_choice(query->arguments, "by", HOLDER_NAMES, HOLDER_COUNT, &kind, query->error))
    return false;
  *charts = heap_charts(query->arena, query->graph, (HolderKind)kind, marked, 1);
  return true;
}

static void write_holder(const Query *query, const HeapChart *chart, HolderId holder) {
  Row row = heap_holder_row(query->graph, chart->kind, holder);
  reply_name(query, &row);
  json_integer(json_key(query->json, "id"), holder);
}

bool route_heap(Query *query) {
  const Profile *profile = query->graph->profile;
  HeapCharts charts;
  if (!find_charts(query, &query->subject->scope, &charts))
    return false;
  Json *json = query->json;
  json_integer(json_key(json, "heaps"), (int64_t)heap_chart_count(profile));
  if (!charts.count)
    return true;
  const HeapChart *chart = charts.items;
  json_begin_object(json_key(json, "chart"));
  json_integer(json_key(json, "part"), chart->part + 1);
  json_string(json_key(json, "clock"), str_from(HEAP_CLOCK_NAMES[chart->moments->clock]));
  json_integer(json_key(json, "peak"), (int64_t)chart->peak);
  json_begin_array(json_key(json, "holders"));
  for (size_t band = 0; band < chart->band_count; band++) {
    json_begin_object(json);
    write_holder(query, chart, chart->bands[band]);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "moments"));
  for (size_t at = 0; at < chart->count; at++)
    write_moment(query, chart, at);
  json_end_array(json);
  json_end_object(json);
  return true;
}

bool route_held(Query *query) {
  enum { MOST_LISTED = 200 };
  HeapCharts charts;
  size_t at = SIZE_MAX;
  if (!find_charts(query, NULL, &charts) ||
      !arguments_count(query->arguments, "moment", &at, query->error))
    return false;
  HeldList list = {0};
  if (charts.count) {
    at = at < charts.items->count ? at : charts.items->peak;
    list = heap_chart_held(query->arena, query->graph, charts.items, at);
    json_integer(json_key(query->json, "moment"), (int64_t)at);
  }
  json_begin_array(json_key(query->json, "holders"));
  for (size_t i = 0; i < list.count && i < MOST_LISTED; i++) {
    json_begin_object(query->json);
    write_holder(query, charts.items, list.items[i].holder);
    reply_count(query, "bytes", list.items[i].bytes);
    json_end_object(query->json);
  }
  json_end_array(query->json);
  return true;
}

static void write_bin(const Query *query, int64_t limit, BlockSum all, BlockSum selected) {
  json_begin_object(query->json);
  if (limit >= 0)
    reply_count(query, "up_to", limit);
  reply_count(query, "count", all.count);
  write_if_any(query, "bytes", all.amount);
  write_if_any(query, "selected", selected.count);
  write_if_any(query, "selected_bytes", selected.amount);
  json_end_object(query->json);
}

// From the first rank that has blocks to the last.
static void write_bins(const Query *query, const BlockSum *all, const BlockSum *selected,
                       uint32_t end, int64_t (*limit)(uint32_t)) {
  uint32_t rank = 0;
  while (end && !all[end - 1].count)
    end--;
  while (rank < end && !all[rank].count)
    rank++;
  for (; rank < end; rank++)
    write_bin(query, limit(rank), all[rank], selected[rank]);
}

bool route_blocks(Query *query) {
  const Scope *scope = &query->subject->scope;
  const bool *marked = scope_mark_stacks(query->arena, scope);
  BlockTally all = {0}, selected = {0};
  VEC_EACH (group, &query->graph->profile->block_groups) {
    block_tally_add(&all, group);
    if (marked[group->stack] || scope_holds(scope, group->location))
      block_tally_add(&selected, group);
  }
  json_begin_array(json_key(query->json, "sizes"));
  write_bins(query, all.sizes, selected.sizes, BLOCK_RANK_COUNT, block_size_limit);
  json_end_array(query->json);
  json_begin_array(json_key(query->json, "lifetimes"));
  write_bins(query, all.ages, selected.ages, AGE_RANK_COUNT, block_age_limit);
  if (all.of_kind[BLOCKS_OF_AGE].count && all.of_kind[BLOCKS_LEAKED].count)
    write_bin(query, -1, all.of_kind[BLOCKS_LEAKED], selected.of_kind[BLOCKS_LEAKED]);
  json_end_array(query->json);
  return true;
}
