// The functions above or below an anchor at any distance, with the part of its inclusive cost that
// lies under each.
//
// A graph does not say how a function's cost divides among its callers' contexts. Where that
// matters, each context is taken to be like the average, and the figure is marked as an estimate.
// No figure exceeds the anchor's or the function's inclusive cost, unless costs are negative.
#pragma once
#include "analysis/flow.h"

typedef struct {
  int64_t *inclusive; // By event.
  int64_t *self;      // By event; null above the anchor.
  // Below the anchor, the function's calls under it. Above, the anchor's outermost calls under the
  // function.
  int64_t calls, recursive_calls;
  FunctionId function;
  uint8_t estimates;
  bool has_calls; // The graph determines them.
  bool is_whole;  // Below: it runs only under the anchor. Above: the anchor runs only under it.
} Reached;

typedef struct {
  const Flow *flow;
  const Anchor *anchor;
  Direction direction;
  Reached *items; // The nearest first, and the anchor not among them.
  size_t count;
  bool *includes;   // By function.
  uint32_t *places; // By function: its index in `items`.
} Reach;

// The anchor must outlive the result.
Reach reach_find(Arena *arena, const Flow *flow, const Anchor *anchor, Direction direction);

// Returns null for a function that is not reached.
static inline Reached *reach_of(const Reach *reach, FunctionId function) {
  return reach->includes[function] ? &reach->items[reach->places[function]] : NULL;
}

// Writes the part of the anchor's cost that passes a link which leads on from a reached function.
// Returns whether it is exact.
bool reach_through(const Reach *reach, const Reached *from, const Link *link, int64_t *cost);
