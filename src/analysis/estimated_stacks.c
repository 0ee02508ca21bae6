#include "analysis/estimated_stacks.h"

#include "analysis/call_tree.h"

// A graph has more paths than could ever be listed.
enum { MOST_NODES = 50000 };

#define HOME_PENDING UINT32_MAX

typedef struct {
  const Graph *graph;
  const Flow *flow;
  EstimatedStacks out;
  StackId *homes; // By function: its costliest stack, or STACK_EMPTY while it has none.
  VEC(FunctionId) pending;
} Builder;

static int64_t *values_of(const Builder *builder, StackId stack) {
  return builder->out.values + stack * builder->graph->width;
}

static StackId add_stack(Builder *builder, StackId parent, FunctionId function) {
  builder->out.stacks[builder->out.count] = (Stack){.parent = parent, .function = function};
  return (StackId)builder->out.count++;
}

static void copy_tree(Builder *builder, Arena *scratch, const CallTree *tree) {
  StackId *ids = arena_new(scratch, tree->count, sizeof *ids);
  uint64_t *home_sizes = arena_new(scratch, builder->flow->function_count, sizeof *home_sizes);
  for (size_t i = 1; i < tree->count; i++) {
    const TreeNode *node = &tree->nodes[i];
    if (node->function == NO_FUNCTION)
      continue;
    ids[i] = add_stack(builder, ids[node->parent], node->function);
    values_add(values_of(builder, ids[i]), node->own, builder->graph->width);
    if (!node->is_reentry && value_magnitude(*node->cost) >= home_sizes[node->function]) {
      home_sizes[node->function] = value_magnitude(*node->cost);
      builder->homes[node->function] = ids[i];
    }
  }
}

static FunctionId find_costliest_caller(const Builder *builder, FunctionId function) {
  const Link *best = NULL;
  VEC_EACH (link, &builder->flow->functions[function].links[TO_CALLERS])
    if (builder->homes[link->other] != HOME_PENDING &&
        (!best || value_magnitude(*link->cost) > value_magnitude(*best->cost)))
      best = link;
  return best ? best->other : NO_FUNCTION;
}

// A function that was too small for the tree goes under its costliest caller.
static StackId find_home(Builder *builder, FunctionId function) {
  for (; function != NO_FUNCTION && !builder->homes[function];
       function = find_costliest_caller(builder, function)) {
    builder->homes[function] = HOME_PENDING;
    VEC_PUSH(&builder->pending, function);
  }
  StackId home = function == NO_FUNCTION ? STACK_EMPTY : builder->homes[function];
  while (builder->pending.count) {
    function = builder->pending.items[--builder->pending.count];
    home = builder->homes[function] = add_stack(builder, home, function);
  }
  return home;
}

// The tree rounds, and lacks its smallest paths. The others make up for that in proportion.
static void settle_event(Builder *builder, EventId event) {
  AUTO_ARENA Arena scratch = {0};
  size_t count = builder->flow->function_count;
  int64_t *lacking = values_new(&scratch, count, 1);
  uint64_t *weights = arena_new(&scratch, count, sizeof *weights);
  for (FunctionId id = 0; id < count; id++)
    lacking[id] = graph_self(builder->graph, id)[event];
  for (StackId id = 1; id < builder->out.count; id++) {
    FunctionId function = builder->out.stacks[id].function;
    lacking[function] = value_difference(lacking[function], values_of(builder, id)[event]);
    weights[function] += value_magnitude(values_of(builder, id)[event]);
  }
  for (StackId id = 1; id < builder->out.count; id++) {
    FunctionId function = builder->out.stacks[id].function;
    int64_t *value = &values_of(builder, id)[event];
    *value = value_sum(
        *value, value_take_share(&lacking[function], value_magnitude(*value), &weights[function]));
  }
  for (FunctionId id = 0; id < count; id++)
    if (lacking[id])
      values_add(&values_of(builder, find_home(builder, id))[event], &lacking[id], 1);
}

EstimatedStacks estimated_stacks_new(Arena *arena, const Profile *profile) {
  AUTO_ARENA Arena scratch = {0};
  View view = {.profile = *profile, .original = profile};
  AUTO_GRAPH Graph graph = graph_new(&view);
  const Flow *flow = flow_new(&scratch, &graph);
  Measure measure = measure_of_event(&scratch, profile, 0);
  TreeRequest request = {.measure = &measure,
                         .most_depth = SIZE_MAX,
                         .most_nodes = MOST_NODES + flow->function_count,
                         .accounts_for_all = true};
  CallTree tree = call_tree_estimate(&scratch, flow, &request);
  size_t room = tree.count + flow->function_count;
  Builder builder = {
      &graph,
      flow,
      {arena_new(arena, room, sizeof(Stack)), 1, values_new(arena, room, graph.width)},
      .homes = arena_new(&scratch, flow->function_count, sizeof(StackId))};
  copy_tree(&builder, &scratch, &tree);
  for (EventId event = 0; event < graph.width; event++)
    settle_event(&builder, event);
  VEC_FREE(&builder.pending);
  return builder.out;
}
