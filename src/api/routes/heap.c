// The heap over time of the chosen part with the highest peak, with what the selection holds.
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
  write_if_any(query, "allocations", moment->allocations);
  write_if_any(query, "selected", division->marked);
  reply_flag(query, "estimate", !(moment->flags & MOMENT_IS_DETAILED) && moment->live_bytes);
  json_begin_array(json_key(json, "bands"));
  for (size_t band = 0; band < chart->band_count; band++)
    write_bytes(json, division->bands[band]);
  write_bytes(json, division->rest);
  json_end_array(json);
  json_end_object(json);
}

bool route_heap(Query *query) {
  const Profile *profile = query->graph->profile;
  size_t holder = HOLDER_OWN;
  if (!arguments_choice(query->arguments, "by", HOLDER_NAMES, HOLDER_COUNT, &holder, query->error))
    return false;
  HeapCharts charts =
      heap_charts(query->arena, profile, (HolderKind)holder, &query->subject->scope, 1);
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
    Row row = row_of_function(query->graph, chart->bands[band]);
    json_begin_object(json);
    reply_name(query, &row);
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
