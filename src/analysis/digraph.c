// Tarjan's algorithm, with its own stack since the input chooses the depth.
#include "analysis/digraph.h"

#include "base/vec.h"

#define UNASSIGNED UINT32_MAX

typedef struct {
  uint32_t node, next_edge;
} Visit;

typedef struct {
  Digraph *graph;
  uint32_t *order, *lowest; // By node, from 1: when it was reached, and the earliest it reaches.
  uint32_t reached;
  VEC(Visit) path;
  VEC(uint32_t) unassigned;
} Search;

static void enter(Search *search, uint32_t node) {
  search->order[node] = search->lowest[node] = ++search->reached;
  search->graph->components[node] = UNASSIGNED;
  VEC_PUSH(&search->path, (Visit){node, search->graph->edges_from.starts[node]});
  VEC_PUSH(&search->unassigned, node);
}

static void lower(Search *search, uint32_t node, uint32_t order) {
  if (order < search->lowest[node])
    search->lowest[node] = order;
}

static void leave(Search *search, uint32_t node) {
  if (--search->path.count)
    lower(search, search->path.items[search->path.count - 1].node, search->lowest[node]);
  if (search->lowest[node] != search->order[node])
    return;
  uint32_t member;
  do {
    member = search->unassigned.items[--search->unassigned.count];
    search->graph->components[member] = (uint32_t)search->graph->component_count;
  } while (member != node);
  search->graph->component_count++;
}

static void search_from(Search *search, uint32_t start) {
  const Digraph *graph = search->graph;
  enter(search, start);
  while (search->path.count) {
    Visit *visit = &search->path.items[search->path.count - 1];
    if (visit->next_edge == graph->edges_from.starts[visit->node + 1]) {
      leave(search, visit->node);
      continue;
    }
    uint32_t target = graph->targets[graph->edges_from.items[visit->next_edge++]];
    if (!search->order[target])
      enter(search, target);
    else if (graph->components[target] == UNASSIGNED)
      lower(search, visit->node, search->order[target]);
  }
}

Digraph digraph_new(Arena *arena, size_t node_count, const uint32_t *sources,
                    const uint32_t *targets, size_t edge_count) {
  Digraph graph = {
      .node_count = node_count,
      .edge_count = edge_count,
      .sources = sources,
      .targets = targets,
      .edges_from = buckets_new(arena, sources, edge_count, node_count),
      .components = arena_new(arena, node_count, sizeof(uint32_t)),
  };
  AUTO_ARENA Arena scratch = {0};
  Search search = {
      .graph = &graph,
      .order = arena_new(&scratch, node_count, sizeof(uint32_t)),
      .lowest = arena_new(&scratch, node_count, sizeof(uint32_t)),
  };
  for (uint32_t node = 0; node < node_count; node++)
    if (!search.order[node])
      search_from(&search, node);
  VEC_FREE(&search.path);
  VEC_FREE(&search.unassigned);
  return graph;
}
