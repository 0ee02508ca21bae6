#include "query/diff/comparison.h"

#include "analysis/groups.h"
#include "base/amount.h"
#include "model/merge_events.h"
#include "query/diff/noise.h"
#include "query/names.h"

static Str list_events(Arena *arena, const Profile *profile) {
  enum { MOST_LISTED = 8 };
  Str list = STR("no event");
  for (EventId id = 0; id < profile->events.count && id < MOST_LISTED; id++) {
    const Event *event = &profile->events.items[id];
    Str unit = profile_string(profile, event->unit);
    list =
        str_format(arena, "%s%s%s%s%s", id ? list.data : "", id ? ", " : "",
                   profile_string(profile, event->name).data, amount_has_scale(unit) ? " in " : "",
                   amount_has_scale(unit) ? unit.data : "");
  }
  return list;
}

bool common_events_find(Arena *arena, Profile *base, Profile *new, CommonEvents *events,
                        Error *error) {
  *events = (CommonEvents){arena_new(arena, new->events.count, sizeof(CommonEvent)), 0};
  for (EventId id = 0; id < new->events.count; id++) {
    const Event *event = &new->events.items[id];
    Str name = profile_string(new, event->name), unit = profile_string(new, event->unit);
    EventId other = event_named(base, name);
    Str other_unit =
        other == NO_EVENT ? unit : profile_string(base, base->events.items[other].unit);
    if (other == NO_EVENT ||
        (unit.size && other_unit.size && !amount_units_agree(unit, other_unit)))
      continue;
    if (!merge_raise_decimals(base, other, event->decimals, error) ||
        !merge_raise_decimals(new, id, base->events.items[other].decimals, error))
      return false;
    events->items[events->count++] =
        (CommonEvent){name, unit.size ? unit : other_unit, event->decimals, {other, id}};
  }
  return events->count ||
         error_set(error, "they have no event in common: the base has %s, and the new one %s",
                   list_events(arena, base).data, list_events(arena, new).data);
}

const CommonEvent *common_events_named(CommonEvents events, Str name) {
  for (size_t i = 0; i < events.count; i++)
    if (str_equal(events.items[i].name, name))
      return &events.items[i];
  return NULL;
}

// The families that have several symbols with a cost, each a group.
typedef struct {
  const PairId *pair_of;
  uint32_t *group_of; // By pair, plus one.
} Families;

static void classify(void *context, const Location *location, GroupIds *groups) {
  const Families *families = context;
  uint32_t group = families->group_of[families->pair_of[location->function]];
  if (group)
    VEC_PUSH(groups, group - 1);
}

// One clone may call another, so their inclusive costs do not add up.
static void measure_families(Comparison *comparison, Side side, Row *rows,
                             const Families *families) {
  const Graph *graph = comparison->graphs[side];
  AUTO_VEC VEC(FunctionId) members = {0};
  for (FunctionId id = 0; id < graph->profile->functions.count; id++)
    if (families->group_of[families->pair_of[id]])
      VEC_PUSH(&members, id);
  if (!members.count)
    return;
  GroupCosts costs =
      groups_measure(comparison->arena, graph, (FunctionList){members.items, members.count},
                     classify, (void *)families);
  for (PairId id = 0; id < comparison->pairing.pair_count; id++) {
    uint32_t group = families->group_of[id];
    if (!group || group > costs.count)
      continue;
    const GroupCost *cost = &costs.items[group - 1];
    rows[id].self = cost->self;
    rows[id].inclusive = cost->inclusive;
    rows[id].estimates = cost->estimates;
    if (rows[id].calls != CALLS_UNKNOWN)
      rows[id].calls = value_sum(cost->calls_in, rows[id].recursive_calls);
  }
}

static void find_rows(Comparison *comparison, Side side) {
  const Graph *graph = comparison->graphs[side];
  const Pairing *pairing = &comparison->pairing;
  AUTO_ARENA Arena scratch = {0};
  Families families = {pairing->pair_of[side],
                       arena_new(&scratch, pairing->pair_count, sizeof(uint32_t))};
  Row *rows = arena_new(comparison->arena, pairing->pair_count, sizeof *rows);
  uint32_t group_count = 0;
  for (FunctionId function = 0; function < graph->profile->functions.count; function++) {
    PairId id = families.pair_of[function];
    if (!graph_has(graph, function))
      continue;
    Row row = row_of_function(graph, function);
    if (pairing->pairs[id].is_unnamed)
      row.name = row.full_name = str_format(comparison->arena, "(nameless code of %.*s)",
                                            STR_ARGS(name_of_path(row.object)));
    if (pairing_is_inner_level(row.name) && row.calls != CALLS_UNKNOWN)
      row.recursive_calls = row.calls;
    if (!comparison->functions[id].rows[side]) {
      rows[id] = row;
      comparison->functions[id].rows[side] = &rows[id];
      continue;
    }
    families.group_of[id] = families.group_of[id] ?: ++group_count;
    rows[id].recursive_calls = value_sum(rows[id].recursive_calls, row.recursive_calls);
    if (row.full_name.size < rows[id].full_name.size) {
      rows[id].name = row.name;
      rows[id].full_name = row.full_name;
    }
  }
  measure_families(comparison, side, rows, &families);
}

Comparison comparison_new(Arena *arena, const Graph *base, const Graph *new, CommonEvents events) {
  Comparison comparison = {
      arena, {base, new}, events, .pairing = pairing_new(arena, base->profile, new->profile)};
  comparison.functions = arena_new(arena, comparison.pairing.pair_count, sizeof(Change));
  EACH_SIDE (side)
    find_rows(&comparison, side);
  return comparison;
}

const CommonEvent *comparison_weight(const Comparison *comparison) {
  EventId weights[SIDE_COUNT];
  EACH_SIDE (side) {
    Sampling sampling =
        noise_sampling(comparison->graphs[side]->profile, comparison->graphs[side]->total);
    weights[side] = sampling.exists ? sampling.weight : NO_EVENT;
  }
  for (size_t i = 0; i < comparison->events.count; i++)
    if (!memcmp(comparison->events.items[i].ids, weights, sizeof weights))
      return &comparison->events.items[i];
  return NULL;
}

typedef struct {
  uint64_t self, inclusive, size;
  size_t index;
  Change change;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  if (a->self != b->self)
    return a->self > b->self ? -1 : 1;
  if (a->inclusive != b->inclusive)
    return a->inclusive > b->inclusive ? -1 : 1;
  return a->size != b->size ? (a->size > b->size ? -1 : 1)
                            : (a->index > b->index) - (a->index < b->index);
}

static Difference difference_of(const Change *change, const CommonEvent *event, bool is_inclusive) {
  Difference difference = {0};
  EACH_SIDE (side)
    if (change->rows[side])
      difference.of[side] = (is_inclusive ? change->rows[side]->inclusive
                                          : change->rows[side]->self)[event->ids[side]];
  return difference;
}

void changes_sort(Changes changes, const CommonEvent *event) {
  AUTO_VEC VEC(Ranked) ranked = {0};
  for (size_t i = 0; i < changes.count; i++) {
    Difference self = difference_of(&changes.items[i], event, false);
    VEC_PUSH(
        &ranked,
        (Ranked){value_magnitude(difference_change(self)),
                 value_magnitude(difference_change(difference_of(&changes.items[i], event, true))),
                 value_magnitude(self.of[SIDE_NEW]), i, changes.items[i]});
  }
  VEC_SORT(&ranked, compare_ranked);
  for (size_t i = 0; i < ranked.count; i++)
    changes.items[i] = ranked.items[i].change;
}

Changes comparison_functions(const Comparison *comparison, const CommonEvent *event) {
  Changes changes = {arena_new(comparison->arena, comparison->pairing.pair_count, sizeof(Change)),
                     0};
  for (PairId id = 0; id < comparison->pairing.pair_count; id++)
    if (change_row(&comparison->functions[id]))
      changes.items[changes.count++] = comparison->functions[id];
  changes_sort(changes, event);
  return changes;
}

static Difference with_noise(const Comparison *comparison, const CommonEvent *event,
                             const int64_t *const values[SIDE_COUNT]) {
  Difference difference = {0};
  double variance = 0;
  EACH_SIDE (side) {
    const Graph *graph = comparison->graphs[side];
    difference.of[side] = values[side] ? values[side][event->ids[side]] : 0;
    variance += noise_variance(graph->profile, graph->total, event->ids[side], values[side]);
  }
  difference.noise = noise_of_variance(variance);
  return difference;
}

Difference comparison_total(const Comparison *comparison, const CommonEvent *event) {
  return with_noise(comparison, event,
                    (const int64_t *[]){comparison->graphs[SIDE_BASE]->total,
                                        comparison->graphs[SIDE_NEW]->total});
}

Difference comparison_self(const Comparison *comparison, const Change *change,
                           const CommonEvent *event) {
  const Row *base = change->rows[SIDE_BASE], *new = change->rows[SIDE_NEW];
  return with_noise(comparison, event,
                    (const int64_t *[]){base ? base->self : NULL, new ? new->self : NULL});
}

Difference comparison_inclusive(const Comparison *comparison, const Change *change,
                                const CommonEvent *event) {
  const Row *base = change->rows[SIDE_BASE], *new = change->rows[SIDE_NEW];
  return with_noise(
      comparison, event,
      (const int64_t *[]){base ? base->inclusive : NULL, new ? new->inclusive : NULL});
}
