#include "query/site_rows.h"

#include "base/amount.h"

const char *const SITE_EVENTS[SITE_EVENT_COUNT] = {"allocations", "peak_bytes", "leaked_bytes"};

Row site_row(const Graph *graph, const HeapSite *site) {
  const OwnPlace *place = &site->place;
  Row row = row_of_frame(graph, site->host, (Frame){place->inlined, place->file, place->line});
  row.object = row_of_function(graph, site->host).object;
  row.self = row.inclusive = site->values;
  row.calls = CALLS_UNKNOWN;
  row.recursive_calls = row.estimates = 0;
  row.site = site;
  return row;
}

RowList site_rows(Arena *arena, const Graph *graph) {
  const HeapSites *sites = graph_heap_sites(graph);
  RowList rows = {arena_new(arena, sites->count, sizeof(Row)), 0};
  for (const HeapSite *site = sites->items; site < sites->items + sites->count; site++)
    if (!values_are_zero(site->values, graph->width))
      rows.items[rows.count++] = site_row(graph, site);
  return rows;
}

Str site_size_text(Arena *arena, const HeapSite *site) {
  return site->of_kind[BLOCKS_OF_SIZE].count ? amount_bytes(arena, site_mean_size(site)) : STR("");
}

static bool is_mostly_leaked(const BlockTally *tally) {
  return tally->of_kind[BLOCKS_LEAKED].count > tally->of_kind[BLOCKS_OF_SIZE].count / 2;
}

// A few that live long would make the mean of short-lived blocks misleading.
static int64_t telling_mean_ns(const BlockTally *tally) {
  return blocks_median_age(tally) > 1 ? blocks_mean_life_ns(tally->of_kind) : 0;
}

Str site_life_text(Arena *arena, const BlockTally *tally) {
  if (is_mostly_leaked(tally))
    return STR("to the end");
  if (telling_mean_ns(tally))
    return str_format(arena, "~%s", amount_text(telling_mean_ns(tally), 0, STR("ns")).text);
  uint32_t rank = blocks_median_age(tally);
  if (!rank || rank == AGE_RANK_COUNT)
    return rank ? STR("") : STR("temporary");
  return str_format(arena, "%s-%s allocs", decimal_grouped(block_age_limit(rank - 1) + 1, 0).text,
                    decimal_grouped(block_age_limit(rank), 0).text);
}

int64_t site_mean_size(const HeapSite *site) {
  BlockSum all = site->of_kind[BLOCKS_OF_SIZE];
  return all.count ? all.amount / all.count : 0;
}

int64_t site_life_rank(const Profile *profile, const HeapSite *site) {
  BlockTally tally = heap_site_tally(profile, site);
  return is_mostly_leaked(&tally) ? INT64_MAX
                                  : telling_mean_ns(&tally) ?: blocks_median_age(&tally);
}
