#include "analysis/cycles.h"

#include <string.h>

bool cycles_exist(const Graph *graph) {
  const Digraph *links = &graph_index(graph)->links;
  return !(graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE) &&
         links->component_count < links->node_count;
}

typedef struct {
  View *view;
  const Graph *graph; // From before.
  const Digraph *links;
  FunctionId *cycles; // By component: the function that stands for it, or 0.
} Gatherer;

static FunctionId cycle_of(const Gatherer *gatherer, uint32_t function) {
  return function == BUCKET_NONE ? 0 : gatherer->cycles[gatherer->links->components[function]];
}

// Gives a table storage of the view's own, with room for more rows.
#define MAKE_ROOM(view, table, more)                                                               \
  ((table)->capacity = (table)->count + (more),                                                    \
   (table)->items = memcpy(arena_new(&(view)->arena, (table)->capacity, sizeof *(table)->items),   \
                           (table)->items, (table)->count * sizeof *(table)->items))

// A cycle's function and its one location are as far past the old rows as each other.
static void add_cycles(Gatherer *gatherer, Arena *scratch) {
  const Digraph *links = gatherer->links;
  Profile *profile = &gatherer->view->profile;
  MAKE_ROOM(gatherer->view, &profile->functions, links->node_count / 2);
  MAKE_ROOM(gatherer->view, &profile->locations, links->node_count / 2);
  MAKE_ROOM(gatherer->view, &profile->strings.by_id, links->node_count / 2);
  Buckets members =
      buckets_new(scratch, links->components, links->node_count, links->component_count);
  for (uint32_t component = (uint32_t)links->component_count; component--;) {
    if (buckets_size(&members, component) < 2)
      continue;
    size_t number = profile->functions.count - links->node_count + 1;
    Str name = str_format(&gatherer->view->arena, "<cycle %zu>", number);
    Function cycle = {
        .name = (StringId)VEC_PUSH(&profile->strings.by_id, name),
        .object = profile->functions.items[members.items[members.starts[component]]].object,
    };
    gatherer->cycles[component] = (FunctionId)VEC_PUSH(&profile->functions, cycle);
    VEC_PUSH(&profile->locations, (Location){.function = gatherer->cycles[component]});
  }
}

static void call_member(const Gatherer *gatherer, FunctionId member) {
  const Graph *graph = gatherer->graph;
  const Profile *before = graph->profile;
  FunctionId cycle = cycle_of(gatherer, member);
  Call call = {.site = (LocationId)(before->locations.count + cycle - before->functions.count),
               .callee = member};
  BUCKET_EACH (row, &graph_index(graph)->calls_to, member)
    if (cycle_of(gatherer, gatherer->links->sources[*row]) != cycle)
      call.count += before->calls.items[*row].count;
  int64_t *cost = profile_add_call(&gatherer->view->profile, call);
  values_add(cost, graph_self(graph, member), graph->width);
  BUCKET_EACH (row, &gatherer->links->edges_from, member)
    if (cycle_of(gatherer, gatherer->links->targets[*row]) != cycle)
      values_add(cost, profile_call_values(before, *row), graph->width);
}

void cycles_gather(View *view) {
  View before = {.profile = view->profile, .original = view->original};
  AUTO_GRAPH Graph graph = graph_new(&before);
  if (!cycles_exist(&graph))
    return;
  const Digraph *links = &graph_index(&graph)->links;
  Gatherer gatherer = {view, &graph, links,
                       arena_new(&graph.arena, links->component_count, sizeof(FunctionId))};
  add_cycles(&gatherer, &graph.arena);

  Profile *profile = &view->profile;
  MAKE_ROOM(view, &profile->calls, links->node_count);
  MAKE_ROOM(view, &profile->call_values, links->node_count * graph.width);
  for (size_t row = 0; row < links->edge_count; row++) {
    FunctionId cycle = cycle_of(&gatherer, links->targets[row]);
    if (cycle && cycle == cycle_of(&gatherer, links->sources[row]))
      memset(profile_call_values(profile, row), 0, graph.width * sizeof(int64_t));
    else if (cycle)
      profile->calls.items[row].callee = cycle;
  }
  for (FunctionId function = 0; function < links->node_count; function++)
    if (cycle_of(&gatherer, function))
      call_member(&gatherer, function);
}
