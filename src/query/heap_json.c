#include "query/heap_json.h"

#include "query/heap_chart.h"
#include "query/names.h"
#include "query/site_rows.h"

static void write_moment(Json *json, const HeapChart *chart, size_t at) {
  const Moment *moment = &chart->moments[at];
  json_begin_object(json);
  json_integer(json_key(json, "time"), moment->time);
  json_integer(json_key(json, "live_bytes"), moment->live_bytes);
  json_integer(json_key(json, "overhead_bytes"), moment->overhead_bytes);
  json_integer(json_key(json, "stack_bytes"), moment->stack_bytes);
  json_integer(json_key(json, "resident_bytes"), moment->resident_bytes);
  json_integer(json_key(json, "mapped_bytes"), moment->mapped_bytes);
  json_integer(json_key(json, "allocations"), moment->allocations);
  json_integer(json_key(json, "temporary"), moment->temporaries);
  json_key(json, "held_bytes");
  if (moment->flags & MOMENT_IS_DETAILED) {
    json_begin_array(json);
    for (size_t band = 0; band < chart->band_count; band++)
      json_integer(json, chart->divisions[at].bands[band]);
    json_end_array(json);
  } else {
    json_null(json);
  }
  json_end_object(json);
}

static void write_chart(Json *json, const Profile *profile, const HeapChart *chart) {
  json_begin_object(json);
  json_integer(json_key(json, "part"), chart->part + 1);
  json_string(json_key(json, "command"),
              profile_string(profile, profile->parts.items[chart->part].command));
  json_string(json_key(json, "time_unit"), str_from(HEAP_CLOCK_NAMES[chart->moments->clock]));
  json_integer(json_key(json, "suppressed_bytes"),
               chart->moments[chart->count - 1].suppressed_bytes);
  json_integer(json_key(json, "most_mapped_bytes"),
               chart->moments[chart->count - 1].most_mapped_bytes);
  json_begin_array(json_key(json, "holders"));
  for (size_t band = 0; band < chart->band_count; band++)
    json_string(json, name_or_unknown(profile, profile->functions.items[chart->bands[band]].name));
  json_end_array(json);
  write_moment(json_key(json, "peak"), chart, chart->peak);
  json_begin_array(json_key(json, "moments"));
  for (size_t at = 0; at < chart->count; at++)
    write_moment(json, chart, at);
  json_end_array(json);
  json_end_object(json);
}

static void write_tally(Json *json, const BlockTally *tally) {
  json_begin_array(json_key(json, "sizes"));
  for (uint32_t rank = 0; rank < BLOCK_RANK_COUNT; rank++)
    if (tally->sizes[rank].count) {
      json_begin_object(json);
      json_integer(json_key(json, "up_to"), block_size_limit(rank));
      json_integer(json_key(json, "allocations"), tally->sizes[rank].count);
      json_integer(json_key(json, "allocated_bytes"), tally->sizes[rank].amount);
      json_end_object(json);
    }
  json_end_array(json);
  json_begin_array(json_key(json, "lifetimes"));
  for (uint32_t rank = 0; rank < AGE_RANK_COUNT; rank++)
    if (tally->ages[rank].count) {
      json_begin_object(json);
      json_integer(json_key(json, "up_to"), block_age_limit(rank));
      json_integer(json_key(json, "allocations"), tally->ages[rank].count);
      json_end_object(json);
    }
  json_end_array(json);
  json_integer(json_key(json, "leaked_blocks"), tally->of_kind[BLOCKS_LEAKED].count);
}

void heap_json_write_site(Json *json, const Graph *graph, const HeapSite *site) {
  BlockTally tally = heap_site_tally(graph->profile, site);
  json_string(json_key(json, "callee"), profile_string(graph->profile, site->callee));
  write_tally(json, &tally);
  json_integer(json_key(json, "suppressed_bytes"), site->of_kind[BLOCKS_SUPPRESSED].amount);
  json_integer(json_key(json, "regrowths"), site->of_kind[BLOCKS_OUTGROWN].count);
  int64_t mean_ns = blocks_mean_life_ns(site->of_kind);
  if (mean_ns)
    json_integer(json_key(json, "mean_life_ns"), mean_ns);
  else
    json_null(json_key(json, "mean_life_ns"));
}

void heap_json_write(Json *json, const Graph *graph) {
  const Profile *profile = graph->profile;
  AUTO_ARENA Arena arena = {0};
  HeapCharts charts = heap_charts(&arena, graph, HOLDER_OWN, NULL, SIZE_MAX);
  if (!charts.count)
    return;
  json_begin_array(json_key(json, "heap"));
  for (size_t i = 0; i < charts.count; i++)
    write_chart(json, profile, &charts.items[i]);
  json_end_array(json);
  BlockTally tally = {0};
  VEC_EACH (group, &profile->block_groups)
    block_tally_add(&tally, group);
  if (profile->block_groups.count)
    write_tally(json, &tally);
}
