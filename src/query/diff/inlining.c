#include "query/diff/inlining.h"

#include "base/hash.h"

#include <math.h>

// Where inlined code is not marked, the callers must have gained this part of what a vanished
// function lost.
static const double LEAST_PART_GAINED = 0.5;

typedef struct {
  PairId leader;
  PairId host; // For a callee: one of the callers that took it in.
  Side inlined_in;
  bool is_callee, is_proven;
} Member;

typedef struct {
  Comparison *comparison;
  const CommonEvent *event;
  Member *members; // By pair.
  Map calls[SIDE_COUNT], inlined_names[SIDE_COUNT];
} Finder;

static PairId leader_of(Member *members, PairId id) {
  while (members[id].leader != id)
    id = members[id].leader = members[members[id].leader].leader;
  return id;
}

static MapKey key_of_call(const Comparison *comparison, Side side, const Call *call) {
  const PairId *pair_of = comparison->pairing.pair_of[side];
  return (MapKey){pair_of[call_caller(comparison->graphs[side]->profile, call)],
                  pair_of[call->callee]};
}

static MapKey key_of_name(Str name) {
  return (MapKey){hash_str(name), name.size};
}

static void take_stock(Finder *finder, Side side) {
  const Profile *profile = finder->comparison->graphs[side]->profile;
  VEC_EACH (call, &profile->calls)
    *map_slot(&finder->calls[side], key_of_call(finder->comparison, side, call)) = 0;
  VEC_EACH (call, &profile->inlines)
    *map_slot(&finder->inlined_names[side], key_of_name(profile_string(profile, call->name))) = 0;
}

static int64_t change_of(const Finder *finder, PairId id) {
  const Comparison *comparison = finder->comparison;
  return difference_change(comparison_self(comparison, &comparison->functions[id], finder->event));
}

// Takes the calls of `side` that the other lacks.
static void tie(Finder *finder, Side side) {
  const Comparison *comparison = finder->comparison;
  Side other = !side;
  VEC_EACH (call, &comparison->graphs[side]->profile->calls) {
    MapKey key = key_of_call(comparison, side, call);
    PairId host = (PairId)key.first, callee = (PairId)key.second;
    const Row *const *rows = comparison->functions[callee].rows;
    if (!host || host == callee || !rows[side] || map_get(&finder->calls[other], key) != MAP_ABSENT)
      continue;
    const Row *host_row = comparison->functions[host].rows[other];
    bool is_proven =
        map_get(&finder->inlined_names[other], key_of_name(rows[side]->name)) != MAP_ABSENT;
    bool is_marked =
        comparison->graphs[other]->profile->inlines.count > 1 && host_row && host_row->file.size;
    bool host_took_it =
        side == SIDE_BASE ? change_of(finder, host) > 0 : change_of(finder, host) < 0;
    bool is_likely = !rows[other] && !is_marked && (host_took_it || !host_row) &&
                     comparison->functions[host].rows[side] &&
                     str_equal(rows[side]->object, comparison->functions[host].rows[side]->object);
    int64_t change = change_of(finder, callee);
    if (!(is_proven || is_likely) || (side == SIDE_BASE ? change > 0 : change < 0))
      continue;
    Member *member = &finder->members[callee];
    *member = (Member){member->leader, host, other, true, is_proven};
    finder->members[leader_of(finder->members, callee)].leader = leader_of(finder->members, host);
  }
}

typedef struct {
  Inlining inlining;
  const Inlining *found; // Its place in the result, if it has one.
  double gained, lost, greatest;
} Cluster;

// A host may have been inlined in its turn.
static const Row *final_host(const Finder *finder, const Member *member) {
  const Change *functions = finder->comparison->functions;
  Side side = member->inlined_in;
  PairId host = member->host;
  for (size_t left = finder->comparison->pairing.pair_count;
       left && !functions[host].rows[side] && finder->members[host].is_callee; left--)
    host = finder->members[host].host;
  return functions[host].rows[side];
}

static void add_member(const Finder *finder, Cluster *sum, PairId id) {
  const Member *member = &finder->members[id];
  double change = (double)change_of(finder, id);
  sum->inlining.function_count++;
  sum->inlining.change = value_sum(sum->inlining.change, change_of(finder, id));
  sum->gained += fmax(0, change);
  sum->lost += fmax(0, -change);
  sum->inlining.is_proven |= member->is_proven;
  if (member->is_callee && fabs(change) > sum->greatest) {
    sum->greatest = fabs(change);
    sum->inlining.callee = finder->comparison->functions[id].rows[!member->inlined_in];
    sum->inlining.host = final_host(finder, member);
    sum->inlining.inlined_in = member->inlined_in;
  }
}

static Inlinings gather(Finder *finder, Arena *scratch) {
  Comparison *comparison = finder->comparison;
  size_t count = comparison->pairing.pair_count;
  uint32_t *sum_of = arena_new(scratch, count, sizeof *sum_of); // By leader, plus one.
  AUTO_VEC VEC(Cluster) sums = {0};
  for (PairId id = 0; id < count; id++)
    if (finder->members[id].is_callee && !sum_of[leader_of(finder->members, id)])
      sum_of[leader_of(finder->members, id)] = 1 + (uint32_t)VEC_PUSH(&sums, (Cluster){0});
  for (PairId id = 0; id < count && sums.count; id++)
    if (sum_of[leader_of(finder->members, id)])
      add_member(finder, &sums.items[sum_of[leader_of(finder->members, id)] - 1], id);
  Inlinings found = {arena_new(comparison->arena, sums.count, sizeof(Inlining)), 0};
  VEC_EACH (sum, &sums) {
    double moved = fmin(sum->gained, sum->lost);
    sum->inlining.moved = (int64_t)fmin(moved, (double)(INT64_MAX / 2));
    if (sum->inlining.host && moved > 0 &&
        (sum->inlining.is_proven || moved >= LEAST_PART_GAINED * sum->greatest)) {
      sum->found = &found.items[found.count];
      found.items[found.count++] = sum->inlining;
    }
  }
  for (PairId id = 0; id < count && sums.count; id++) {
    uint32_t index = sum_of[leader_of(finder->members, id)];
    comparison->functions[id].inlining = index ? sums.items[index - 1].found : NULL;
  }
  return found;
}

Inlinings inlinings_find(Comparison *comparison, const CommonEvent *event) {
  AUTO_ARENA Arena scratch = {0};
  Finder finder = {comparison, event,
                   .members = arena_new(&scratch, comparison->pairing.pair_count, sizeof(Member))};
  for (PairId id = 0; id < comparison->pairing.pair_count; id++)
    finder.members[id].leader = id;
  EACH_SIDE (side)
    take_stock(&finder, side);
  EACH_SIDE (side)
    tie(&finder, side);
  EACH_SIDE (side) {
    map_free(&finder.calls[side]);
    map_free(&finder.inlined_names[side]);
  }
  return gather(&finder, &scratch);
}
