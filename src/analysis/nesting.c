#include "analysis/nesting.h"

#include <string.h>

Nesting nesting_new(Arena *arena, const Digraph *links, const bool *is_root) {
  return (Nesting){
      .links = links,
      .is_root = is_root,
      .members = arena_new(arena, links->edge_count, sizeof(SetMask)),
      .under = arena_new(arena, links->component_count, sizeof(SetMask)),
      .outside = arena_new(arena, links->node_count, sizeof(SetMask)),
      .nodes = buckets_new(arena, links->components, links->node_count, links->component_count),
      .queue = arena_new(arena, links->node_count, sizeof(uint32_t)),
      .is_queued = arena_new(arena, links->node_count, sizeof(bool)),
  };
}

// Callers come before callees, and within a cycle everything is under everything.
static void find_under(Nesting *nesting) {
  const Digraph *links = nesting->links;
  memset(nesting->under, 0, links->component_count * sizeof(SetMask));
  for (uint32_t component = (uint32_t)links->component_count; component--;) {
    SetMask before;
    do {
      before = nesting->under[component];
      BUCKET_EACH (node, &nesting->nodes, component)
        BUCKET_EACH (edge, &links->edges_from, *node)
          nesting->under[links->components[links->targets[*edge]]] |=
              before | nesting->members[*edge];
    } while (before != nesting->under[component]); // At most twice.
  }
}

static void find_outside(Nesting *nesting) {
  const Digraph *links = nesting->links;
  size_t head = 0, waiting = 0;
  for (uint32_t node = 0; node < links->node_count; node++) {
    nesting->outside[node] = nesting->is_root[node] ? ~(SetMask)0 : 0;
    nesting->is_queued[node] = nesting->is_root[node];
    if (nesting->is_root[node])
      nesting->queue[waiting++] = node;
  }
  while (waiting) {
    uint32_t node = nesting->queue[head];
    head = (head + 1) % links->node_count;
    waiting--;
    nesting->is_queued[node] = false;
    BUCKET_EACH (edge, &links->edges_from, node) {
      uint32_t target = links->targets[*edge];
      SetMask news = nesting->outside[node] & ~nesting->members[*edge] & ~nesting->outside[target];
      nesting->outside[target] |= news;
      if (news && !nesting->is_queued[target]) {
        nesting->is_queued[target] = true;
        nesting->queue[(head + waiting++) % links->node_count] = target;
      }
    }
  }
}

void nesting_solve(Nesting *nesting) {
  find_under(nesting);
  find_outside(nesting);
}
