// Walks the tree of stacks. Cost counts for a group where the group is met first on the way down.
#include "analysis/groups_exact.h"

#include "analysis/stack_walk.h"
#include "analysis/whole_stacks.h"

#include <string.h>

typedef struct {
  uint32_t first, count; // In `groups`.
  bool is_known;
} GroupRange;

typedef struct {
  GroupCosts costs;
  const Profile *profile;
  Classify *classify;
  void *context;
  bool *is_within;    // By function.
  GroupRange *ranges; // By location: its groups that are to be settled.
  GroupIds groups, found;
  uint32_t *depths; // By group: how often it is on the way to the stack at hand.
} Walker;

static bool is_estimate(const GroupCost *cost) {
  return cost->estimates & ESTIMATE_INCLUSIVE;
}

static GroupRange groups_at(Walker *walker, LocationId id) {
  GroupRange *range = &walker->ranges[id];
  const Location *location = &walker->profile->locations.items[id];
  if (range->is_known || !walker->is_within[location->function])
    return *range;
  *range = (GroupRange){(uint32_t)walker->groups.count, 0, true};
  walker->found.count = 0;
  walker->classify(walker->context, location, &walker->found);
  VEC_EACH (group, &walker->found)
    if (*group < walker->costs.count && is_estimate(&walker->costs.items[*group])) {
      VEC_PUSH(&walker->groups, *group);
      range->count++;
    }
  return *range;
}

static void enter(Walker *walker, LocationId location, const int64_t *values) {
  GroupRange range = groups_at(walker, location);
  for (uint32_t i = range.first; i < range.first + range.count; i++) {
    GroupId group = walker->groups.items[i];
    if (!walker->depths[group]++)
      values_add(walker->costs.items[group].inclusive, values, walker->profile->events.count);
  }
}

static void leave(Walker *walker, LocationId location) {
  GroupRange range = walker->ranges[location];
  for (uint32_t i = range.first; i < range.first + range.count; i++)
    walker->depths[walker->groups.items[i]]--;
}

static const int64_t *sum_subtrees(Arena *arena, const Profile *profile) {
  size_t width = profile->events.count;
  int64_t *sums = values_new(arena, profile->stacks.count, width);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    values_add(sums + profile->stack_costs.items[row].stack * width,
               profile_stack_values(profile, row), width);
  for (size_t id = profile->stacks.count; --id;)
    values_add(sums + profile->stacks.items[id].parent * width, sums + id * width, width);
  return sums;
}

static Buckets costs_by_stack(Arena *arena, const Profile *profile) {
  uint32_t *stacks = arena_new(arena, profile->stack_costs.count, sizeof *stacks);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    stacks[row] = profile->stack_costs.items[row].stack;
  return buckets_new(arena, stacks, profile->stack_costs.count, profile->stacks.count);
}

static void walk(Arena *arena, Walker *walker) {
  const Profile *profile = walker->profile;
  const Stack *stacks = profile->stacks.items;
  const int64_t *sums = sum_subtrees(arena, profile);
  Buckets rows = costs_by_stack(arena, profile);
  StackWalk order = stack_walk_new(arena, profile);
  for (StackId id; stack_walk_next(&order, &id);) {
    if (order.is_leaving) {
      if (stacks[id].parent)
        leave(walker, stacks[id].site);
      continue;
    }
    if (stacks[id].parent)
      enter(walker, stacks[id].site, sums + id * profile->events.count);
    BUCKET_EACH (row, &rows, id) {
      LocationId location = profile->stack_costs.items[*row].location;
      enter(walker, location, profile_stack_values(profile, *row));
      leave(walker, location);
    }
  }
}

void groups_settle_by_stacks(GroupCosts costs, const Graph *graph, FunctionList within,
                             Classify *classify, void *context) {
  const Profile *profile = graph->profile;
  bool has_estimate = false;
  VEC_EACH (cost, &costs)
    has_estimate |= is_estimate(cost);
  // Self costs that were shared out need not agree with the stacks.
  if (!has_estimate || graph->view->apportioned_locations || !whole_stacks_exist(profile))
    return;
  AUTO_ARENA Arena arena = {0};
  Walker walker = {costs,
                   profile,
                   classify,
                   context,
                   .is_within = arena_new(&arena, profile->functions.count, sizeof(bool)),
                   .ranges = arena_new(&arena, profile->locations.count, sizeof(GroupRange)),
                   .depths = arena_new(&arena, costs.count, sizeof(uint32_t))};
  for (size_t i = 0; i < (within.items ? within.count : profile->functions.count); i++)
    walker.is_within[within.items ? within.items[i] : i] = true;
  VEC_EACH (cost, &costs)
    if (is_estimate(cost))
      memset(cost->inclusive, 0, graph->width * sizeof *cost->inclusive);
  VEC_RESERVE(&walker.groups, 1);
  walk(&arena, &walker);
  VEC_EACH (cost, &costs)
    cost->estimates &= ~ESTIMATE_INCLUSIVE;
  VEC_FREE(&walker.groups);
  VEC_FREE(&walker.found);
}
