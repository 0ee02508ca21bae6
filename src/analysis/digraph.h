// A directed graph, and its strongly connected components: the sets of nodes that all
// reach each other, which in a call graph are the cycles of recursion.
#pragma once
#include "base/buckets.h"

typedef struct {
  size_t node_count, edge_count, component_count;
  const uint32_t *sources, *targets; // By edge.
  Buckets edges_from;                // By node.
  // By node. No edge leads to a component with a greater number than its source's.
  uint32_t *components;
} Digraph;

// Keeps both arrays. An edge whose source is BUCKET_NONE is left out.
Digraph digraph_new(Arena *arena, size_t node_count, const uint32_t *sources,
                    const uint32_t *targets, size_t edge_count);
