// A group's inclusive cost is the sum of what enters it while it is not already on the stack.
// Entries from code that runs only under the group are dropped, those from code that never does
// are certain, and the others separate the lower bound from the upper.
#include "analysis/groups.h"

#include "analysis/groups_exact.h"
#include "analysis/nesting.h"
#include "analysis/portions.h"
#include "base/memory.h"

#include <string.h>

typedef enum { NEVER_NESTED, SOMETIMES_NESTED, ALWAYS_NESTED } Nested;

typedef struct {
  const Graph *graph;
  const Digraph *links;
  const Portions *portions;
  Nesting nesting; // Made when a group first needs it.
  GroupCosts costs;
  GroupId *whole_in; // By function: the latest group that holds it whole, plus one.

  // For the group at hand.
  GroupId group;
  SetMask set;   // Its bit in `nesting`, or 0 if it needs no walk of the graph.
  bool is_bound; // False once something is known to be missing from `most`.
  int64_t *most, *certain, *least, *held, *entering;
} Measurer;

#define EACH_CALL(index, measurer, portion)                                                        \
  BUCKET_EACH (index, &(measurer)->portions->calls, portion)

static uint32_t call_row(const Measurer *measurer, const uint32_t *index) {
  return measurer->portions->call_rows.items[*index];
}

static Nested nested_by_walk(const Measurer *measurer, FunctionId function) {
  if (!(nesting_under(&measurer->nesting, function) & measurer->set))
    return NEVER_NESTED;
  return measurer->nesting.outside[function] & measurer->set ? SOMETIMES_NESTED : ALWAYS_NESTED;
}

// With no other function's calls in the group, a portion nests only by calling itself.
static Nested nested_alone(const Measurer *measurer, uint32_t portion) {
  const Graph *graph = measurer->graph;
  const uint32_t *components = measurer->links->components;
  FunctionId function = measurer->portions->items.items[portion].function;
  if (graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE && !graph->recursive_calls[function])
    return NEVER_NESTED;
  EACH_CALL (index, measurer, portion)
    if (components[measurer->links->targets[call_row(measurer, index)]] == components[function])
      return SOMETIMES_NESTED;
  return NEVER_NESTED;
}

static void raise_to(const Measurer *measurer, int64_t *values, const int64_t *floor) {
  for (EventId event = 0; event < measurer->graph->width; event++)
    values[event] = value_max(values[event], floor[event]);
}

static void add_whole_function(Measurer *measurer, FunctionId function) {
  const Graph *graph = measurer->graph;
  const int64_t *inclusive = graph_inclusive(graph, function);
  values_add(measurer->most, inclusive, graph->width);
  values_add(measurer->certain, inclusive, graph->width);
  bool is_estimate = graph->estimates[function] & ESTIMATE_INCLUSIVE;
  if (!is_estimate)
    raise_to(measurer, measurer->least, inclusive);
  else if (graph->is_root[function] || !measurer->set)
    measurer->is_bound = false;

  BUCKET_EACH (row, &graph_index(graph)->calls_to, function) {
    FunctionId caller = measurer->links->sources[*row];
    if (caller == BUCKET_NONE)
      continue;
    bool is_inside = (measurer->set && measurer->nesting.members[*row] & measurer->set) ||
                     measurer->whole_in[caller] == measurer->group + 1;
    if (!is_inside)
      measurer->costs.items[measurer->group].calls_in += graph->profile->calls.items[*row].count;
    if (!measurer->set)
      continue;
    Nested nested = is_inside ? ALWAYS_NESTED : nested_by_walk(measurer, caller);
    if (nested == ALWAYS_NESTED)
      values_subtract(measurer->most, graph_call_values(graph, *row), graph->width);
    else if (graph->call_flags[*row] & CALL_IS_ESTIMATE)
      measurer->is_bound = false;
    if (nested != NEVER_NESTED)
      values_subtract(measurer->certain, graph_call_values(graph, *row), graph->width);
  }
}

static void add_partial_function(Measurer *measurer, uint32_t id) {
  const Graph *graph = measurer->graph;
  const Portion *portion = &measurer->portions->items.items[id];
  Nested nested =
      measurer->set ? nested_by_walk(measurer, portion->function) : nested_alone(measurer, id);
  if (nested == ALWAYS_NESTED)
    return;

  int64_t *entering = measurer->entering;
  memcpy(entering, measurer->portions->held.items + id * graph->width,
         graph->width * sizeof *entering);
  EACH_CALL (index, measurer, id) {
    uint32_t row = call_row(measurer, index);
    values_add(entering, graph_call_values(graph, row), graph->width);
    bool callee_is_whole = measurer->whole_in[measurer->links->targets[row]] == measurer->group + 1;
    if (graph->call_flags[row] & CALL_IS_ESTIMATE ||
        (graph->call_flags[row] & CALL_REENTERS && !callee_is_whole))
      measurer->is_bound = false;
  }
  for (EventId event = 0; event < graph->width; event++)
    if (!graph->is_signed[event])
      entering[event] =
          value_min(entering[event], graph_inclusive(graph, portion->function)[event]);
  values_add(measurer->most, entering, graph->width);
  if (nested == NEVER_NESTED)
    values_add(measurer->certain, entering, graph->width);
}

static void add_portion(Measurer *measurer, uint32_t id) {
  const Graph *graph = measurer->graph;
  const Portions *portions = measurer->portions;
  const Portion *portion = &portions->items.items[id];
  const int64_t *self = portions->self.items + id * graph->width;
  const int64_t *held = portions->held.items + id * graph->width;
  GroupCost *cost = &measurer->costs.items[measurer->group];
  values_add(cost->self, self, graph->width);
  values_add(measurer->held, held, graph->width);
  EACH_CALL (index, measurer, id)
    cost->calls_out += graph->profile->calls.items[call_row(measurer, index)].count;

  bool has_all_self = portion->is_whole && !memcmp(self, held, graph->width * sizeof *self);
  if (has_all_self ? graph->estimates[portion->function] & ESTIMATE_SELF
                   : portion->self_is_estimate)
    cost->estimates |= ESTIMATE_SELF;
  if (portion->is_whole)
    add_whole_function(measurer, portion->function);
  else
    add_partial_function(measurer, id);
}

static void conclude(Measurer *measurer) {
  const Graph *graph = measurer->graph;
  GroupCost *cost = &measurer->costs.items[measurer->group];
  bool is_exact = measurer->is_bound;
  for (EventId event = 0; event < graph->width; event++) {
    int64_t most = measurer->most[event], least = measurer->certain[event];
    if (!graph->is_signed[event]) {
      least = value_max(least, value_max(measurer->least[event], measurer->held[event]));
      least = value_min(least, graph->total[event]);
      most = value_max(least, value_min(most, graph->total[event]));
    }
    cost->inclusive[event] = most;
    is_exact &= least == most;
  }
  if (!is_exact)
    cost->estimates |= ESTIMATE_INCLUSIVE;
}

static void measure_group(Measurer *measurer, GroupId group, SetMask set) {
  const Portions *portions = measurer->portions;
  int64_t *sums[] = {measurer->most, measurer->certain, measurer->least, measurer->held};
  for (size_t i = 0; i < COUNT_OF(sums); i++)
    memset(sums[i], 0, measurer->graph->width * sizeof(int64_t));
  measurer->group = group;
  measurer->set = set;
  measurer->is_bound = true;
  BUCKET_EACH (id, &portions->by_group, group)
    if (portions->items.items[*id].is_whole)
      measurer->whole_in[portions->items.items[*id].function] = group + 1;
  BUCKET_EACH (id, &portions->by_group, group)
    add_portion(measurer, *id);
  conclude(measurer);
}

static void toggle_members(Measurer *measurer, const GroupId *batch, size_t count) {
  for (size_t i = 0; i < count; i++)
    BUCKET_EACH (id, &measurer->portions->by_group, batch[i])
      EACH_CALL (index, measurer, *id)
        measurer->nesting.members[call_row(measurer, index)] ^= (SetMask)1 << i;
}

static void measure_batch(Measurer *measurer, const GroupId *batch, size_t count) {
  toggle_members(measurer, batch, count);
  nesting_solve(&measurer->nesting);
  for (size_t i = 0; i < count; i++)
    measure_group(measurer, batch[i], (SetMask)1 << i);
  toggle_members(measurer, batch, count);
}

static bool needs_walk(const Portions *portions, GroupId group) {
  if (buckets_size(&portions->by_group, group) > 1)
    BUCKET_EACH (id, &portions->by_group, group)
      if (buckets_size(&portions->calls, *id))
        return true;
  return false;
}

static GroupCosts costs_new(Arena *arena, size_t count, size_t width) {
  GroupCosts costs = {arena_new(arena, count, sizeof(GroupCost)), count};
  int64_t *self = values_new(arena, count, width), *inclusive = values_new(arena, count, width);
  for (size_t i = 0; i < count; i++)
    costs.items[i] = (GroupCost){.self = self + i * width, .inclusive = inclusive + i * width};
  return costs;
}

static GroupCosts measure(Arena *arena, const Graph *graph, FunctionList within, Classify *classify,
                          void *context) {
  AUTO_ARENA Arena scratch = {0};
  const Digraph *links = &graph_index(graph)->links;
  AUTO_PORTIONS Portions portions = portions_new(graph, within, classify, context);
  Measurer measurer = {
      .graph = graph,
      .links = links,
      .portions = &portions,
      .costs = costs_new(arena, portions.group_count, graph->width),
      .whole_in = arena_new(&scratch, links->node_count, sizeof(GroupId)),
      .most = values_new(&scratch, 1, graph->width),
      .certain = values_new(&scratch, 1, graph->width),
      .least = values_new(&scratch, 1, graph->width),
      .held = values_new(&scratch, 1, graph->width),
      .entering = values_new(&scratch, 1, graph->width),
  };
  GroupId batch[NESTING_SETS];
  size_t waiting = 0;
  for (GroupId group = 0; group < portions.group_count; group++) {
    if (needs_walk(&portions, group))
      batch[waiting++] = group;
    else
      measure_group(&measurer, group, 0);
    if (waiting == NESTING_SETS || (waiting && group + 1 == portions.group_count)) {
      if (!measurer.nesting.links)
        measurer.nesting = nesting_new(&scratch, links, graph->is_root);
      measure_batch(&measurer, batch, waiting);
      waiting = 0;
    }
  }
  groups_settle_by_stacks(measurer.costs, graph, within, classify, context);
  return measurer.costs;
}

typedef struct {
  Classify *classify;
  void *context;
  const bool *hidden_functions;
} Visible;

static void classify_visible(void *data, const Location *location, GroupIds *groups) {
  const Visible *visible = data;
  if (!visible->hidden_functions[location->function])
    visible->classify(visible->context, location, groups);
}

// Hiding changes no inclusive cost of visible code, but calls that were apportioned, or
// that were moved before their recursion was settled, would blur it.
static void restore_inclusive_costs(GroupCosts costs, const Graph *graph, FunctionList within,
                                    Visible visible) {
  AUTO_ARENA Arena scratch = {0};
  GroupCosts restored = measure(&scratch, graph->unhidden, within, classify_visible, &visible);

  // Stacks that begin in hidden code keep their first function.
  bool *holds_hidden = arena_new(&scratch, costs.count, sizeof *holds_hidden);
  AUTO_VEC GroupIds groups = {0};
  const Profile *profile = graph->profile;
  for (FunctionId id = 0; id < profile->functions.count; id++)
    if (visible.hidden_functions[id])
      BUCKET_EACH (row, &graph_index(graph)->costs, id) {
        groups.count = 0;
        visible.classify(visible.context,
                         &profile->locations.items[profile->costs.items[*row].location], &groups);
        VEC_EACH (group, &groups)
          holds_hidden[*group] = true;
      }
  for (GroupId group = 0; group < costs.count; group++) {
    GroupCost *cost = &costs.items[group];
    if (group >= restored.count || holds_hidden[group]) {
      if (memcmp(cost->inclusive, graph->total, graph->width * sizeof(int64_t)))
        cost->estimates |= ESTIMATE_INCLUSIVE;
      continue;
    }
    memcpy(cost->inclusive, restored.items[group].inclusive, graph->width * sizeof(int64_t));
    cost->estimates = (cost->estimates & ESTIMATE_SELF) | restored.items[group].estimates;
  }
}

GroupCosts groups_measure(Arena *arena, const Graph *graph, FunctionList within, Classify *classify,
                          void *context) {
  GroupCosts costs = measure(arena, graph, within, classify, context);
  bool is_imported = !(graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE);
  if (graph->view->apportioned_locations || (graph->view->unhidden && is_imported))
    restore_inclusive_costs(costs, graph, within,
                            (Visible){classify, context, graph->view->hidden_functions});
  return costs;
}
