#include "analysis/ranks.h"

#include "base/map.h"

static int compare_parts(const void *left, const void *right) {
  const Part *a = *(const Part *const *)left, *b = *(const Part *const *)right;
  return a->rank != b->rank ? (a->rank > b->rank ? 1 : -1) : (a > b) - (a < b);
}

RankIndex ranks_index(Arena *arena, const Profile *profile) {
  AUTO_ARENA Arena scratch = {0};
  AUTO_VEC VEC(const Part *) parts = {0};
  bool *has_cost = arena_new(&scratch, profile->parts.count, sizeof *has_cost);
  VEC_EACH (part, &profile->parts)
    if (part->rank)
      VEC_PUSH(&parts, part);
  if (!parts.count)
    return (RankIndex){0};
  VEC_EACH (cost, &profile->costs)
    has_cost[profile->threads.items[cost->thread].part] = true;
  VEC_SORT(&parts, compare_parts);
  uint32_t *numbers = arena_new(arena, parts.count, sizeof *numbers), count = 0;
  StringId *hosts = arena_new(arena, parts.count, sizeof *hosts);
  uint32_t *of_parts = arena_new(&scratch, profile->parts.count, sizeof *of_parts);
  VEC_EACH (part, &parts) {
    PartId id = (PartId)(*part - profile->parts.items);
    if (has_cost[id] && (!count || numbers[count - 1] != (*part)->rank - 1)) {
      numbers[count] = (*part)->rank - 1;
      hosts[count++] = (*part)->host;
    }
    of_parts[id] = has_cost[id] ? count : 0;
  }
  uint32_t *of_threads = arena_new(arena, profile->threads.count, sizeof *of_threads);
  for (ThreadId id = 0; id < profile->threads.count; id++)
    of_threads[id] = of_parts[profile->threads.items[id].part] - 1;
  return (RankIndex){numbers, hosts, count, of_threads};
}

Str ranks_caveat(Arena *arena, const Profile *profile) {
  AUTO_MAP Map present = {0};
  const Part *first = NULL, *stranger = NULL;
  bool has_unranked = false;
  uint32_t size = 0;
  VEC_EACH (part, &profile->parts) {
    has_unranked |= !part->rank;
    if (!part->rank)
      continue;
    first = first ?: part;
    if (!stranger && (part->job != first->job || part->job_size != first->job_size))
      stranger = part;
    size = (uint32_t)value_max(size, value_max(part->job_size, part->rank));
    *map_slot(&present, (MapKey){part->rank - 1, 0}) = 0;
  }
  if (stranger)
    return str_format(arena, "ranks %u and %u are of different jobs, or of different runs",
                      first->rank - 1, stranger->rank - 1);
  if (first && has_unranked)
    return STR("some of the processes have no rank, and are left out of the ranks' figures");
  if (present.count < 2 || present.count == size)
    return STR("");
  uint32_t missing = 0;
  while (map_get(&present, (MapKey){missing, 0}) != MAP_ABSENT)
    missing++;
  return str_format(arena,
                    "only %zu of the job's %u ranks are here; the first that is missing is %u",
                    (size_t)present.count, size, missing);
}

typedef struct {
  int64_t value;
  uint32_t next_rank; // The first whose figure the spread lacks.
  bool is_touched;
} Tally;

static void include(Spread *spread, int64_t value, uint32_t number, bool is_first) {
  if (is_first || value < spread->least) {
    spread->least = value;
    spread->least_rank = number;
  }
  if (is_first || value > spread->greatest) {
    spread->greatest = value;
    spread->greatest_rank = number;
  }
  spread->sum = value_sum(spread->sum, value);
}

static void include_absent(Spread *spread, const Tally *tally, const RankIndex *index,
                           size_t until) {
  if (tally->next_rank < until)
    include(spread, 0, index->numbers[tally->next_rank], !tally->next_rank);
}

// Costs and then calls are one series of rows. The last bucket has those that do not count.
static Buckets sort_rows(Arena *arena, const Profile *profile, const RankIndex *index,
                         RankKeys keys) {
  size_t cost_count = profile->costs.count, count = cost_count + profile->calls.count;
  uint32_t *ranks = arena_new(arena, count, sizeof *ranks);
  for (size_t row = 0; row < count; row++) {
    bool is_cost = row < cost_count;
    const uint32_t *of_rows = is_cost ? keys.of_costs : keys.of_calls;
    size_t at = is_cost ? row : row - cost_count;
    ThreadId thread = is_cost ? profile->costs.items[at].thread : profile->calls.items[at].thread;
    bool counts = of_rows && of_rows[at] != NO_RANK && index->of_threads[thread] != NO_RANK &&
                  (!keys.threads || keys.threads[thread]);
    ranks[row] = counts ? index->of_threads[thread] : (uint32_t)index->count;
  }
  return buckets_new(arena, ranks, count, index->count + 1);
}

// Rank by rank, so that the work follows the rows and not the ranks times the keys.
Spread *ranks_spread(Arena *arena, const Graph *graph, const RankIndex *index,
                     const Measure *measure, RankKeys keys) {
  const Profile *profile = graph->profile;
  AUTO_ARENA Arena scratch = {0};
  AUTO_VEC VEC(uint32_t) touched = {0};
  Spread *spreads = arena_new(arena, keys.key_count, sizeof *spreads);
  Tally *tallies = arena_new(&scratch, keys.key_count, sizeof *tallies);
  Buckets rows = sort_rows(&scratch, profile, index, keys);
  for (uint32_t rank = 0; rank < index->count; rank++) {
    BUCKET_EACH (row, &rows, rank) {
      bool is_cost = *row < profile->costs.count;
      size_t call = *row - profile->costs.count;
      uint32_t key = is_cost ? keys.of_costs[*row] : keys.of_calls[call];
      const int64_t *values =
          is_cost ? profile_cost_values(profile, *row) : graph_call_values(graph, call);
      tallies[key].value = value_sum(tallies[key].value, measure_value(measure, values));
      if (!tallies[key].is_touched)
        VEC_PUSH(&touched, key);
      tallies[key].is_touched = true;
    }
    VEC_EACH (key, &touched) {
      include_absent(&spreads[*key], &tallies[*key], index, rank);
      include(&spreads[*key], tallies[*key].value, index->numbers[rank], !rank);
      tallies[*key] = (Tally){.next_rank = rank + 1};
    }
    touched.count = 0;
  }
  for (size_t key = 0; key < keys.key_count; key++)
    include_absent(&spreads[key], &tallies[key], index, index->count);
  return spreads;
}

Spread *ranks_spread_self(Arena *arena, const Graph *graph, const RankIndex *index,
                          const Measure *measure, const bool *threads) {
  const Profile *profile = graph->profile;
  AUTO_ARENA Arena scratch = {0};
  uint32_t *functions = arena_new(&scratch, profile->costs.count, sizeof *functions);
  for (size_t row = 0; row < profile->costs.count; row++)
    functions[row] = profile->locations.items[profile->costs.items[row].location].function;
  return ranks_spread(
      arena, graph, index, measure,
      (RankKeys){profile->functions.count, .of_costs = functions, .threads = threads});
}

Spread *ranks_spread_inclusive(Arena *arena, const Graph *graph, const RankIndex *index,
                               const Measure *measure) {
  const Profile *profile = graph->profile;
  if (!(profile->flags & PROFILE_HAS_EXACT_INCLUSIVE))
    return NULL;
  AUTO_ARENA Arena scratch = {0};
  uint32_t *functions = arena_new(&scratch, profile->calls.count, sizeof *functions);
  for (size_t row = 0; row < profile->calls.count; row++)
    functions[row] = profile->calls.items[row].callee;
  return ranks_spread(arena, graph, index, measure,
                      (RankKeys){profile->functions.count, .of_calls = functions});
}
