// The part of the call graph that is worth drawing around an anchor. Its costs are parts of the
// anchor's, as in reach.h. Every node is joined to the anchor.
#pragma once
#include "analysis/measure.h"
#include "analysis/reach.h"

typedef struct {
  const Reached *reached; // Null for the anchor, which is the first.
  Direction side;
} Neighbour;

typedef struct {
  uint32_t caller, callee; // Indices of nodes.
  const Link *link;
  const int64_t *cost; // By event. Null for a call back towards the callers.
  bool is_estimate;
} Arrow;

typedef struct {
  Neighbour *nodes;
  Arrow *arrows;
  size_t node_count, arrow_count;
  size_t nodes_left_out, arrows_left_out; // Only for want of room.
} Neighbourhood;

typedef struct {
  const Measure *measure;
  size_t depths[DIRECTION_COUNT];
  double least_node, least_arrow; // Shares of the anchor's inclusive cost, from 0 to 1.
  size_t most_nodes;              // The costliest are kept.
  size_t most_cross_arrows;       // Beyond those that join the nodes.
} NeighbourhoodRequest;

Neighbourhood neighbourhood_find(Arena *arena, const Flow *flow, const Anchor *anchor,
                                 const NeighbourhoodRequest *request);
