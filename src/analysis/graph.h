// What each function and each call costs. Whatever wrote the profile, a call here carries
// only the cost of frames that were the callee's outermost, so no instruction is counted twice
// in a function's inclusive cost.
#pragma once
#include "analysis/digraph.h"
#include "analysis/uncertainty.h"
#include "analysis/values.h"
#include "analysis/view.h"

typedef enum {
  CALL_REENTERS = 1 << 0,    // Some found the callee on the stack, and their cost is left out.
  CALL_IS_ESTIMATE = 1 << 1, // Its cost was apportioned.
} CallFlag;

// Finds the rows of one function, so that a question about it need not read the whole profile.
typedef struct {
  Digraph links; // Functions are the nodes, and call rows less root calls the edges.
  Buckets calls_to, costs, jumps; // Rows, by function.
} GraphIndex;

// Some functions, in rising order; or all, if `items` is null.
typedef struct {
  const FunctionId *items;
  size_t count;
} FunctionList;

typedef struct LazyIndex LazyIndex;

typedef struct Graph {
  const View *view;
  const Profile *profile;
  size_t width;    // The number of events.
  int64_t *total;  // By event.
  bool *is_signed; // By event: some cost is negative, so a part may exceed the whole.
  TimeEvents times;
  Sampling sampling;

  // By function, and the first two by event within that.
  int64_t *self, *inclusive;
  int64_t *calls, *recursive_calls;
  uint8_t *estimates;
  bool *is_root;   // Some stack begins in it.
  bool *is_caller; // It made a counted call, which may be all that tells of it.

  // By call row.
  const int64_t *call_values;
  uint8_t *call_flags;

  struct Graph *unhidden; // The same before any function was hidden, if one is.
  LazyIndex *index;
  Arena arena;
} Graph;

#define AUTO_GRAPH __attribute__((cleanup(graph_free)))

// The view must outlive the graph.
Graph graph_new(const View *view);

// The same, but may borrow from `whole`, which is null or the graph with nothing hidden.
Graph graph_new_beside(const View *view, const Graph *whole);

void graph_free(Graph *graph);

Buckets graph_costs_by_function(Arena *arena, const Profile *profile);
Buckets graph_jumps_by_function(Arena *arena, const Profile *profile);

// Built when it is first wanted.
const GraphIndex *graph_index(const Graph *graph);
const Digraph *graph_links(const Graph *graph); // That part alone, which is far quicker to make.

// Likewise. There are none unless the profile is of the heap.
const struct HeapSites *graph_heap_sites(const Graph *graph);

// Loops with `row` pointing at each row that one of the index's Buckets has for a list of
// functions.
#define EACH_ROW_OF(row, buckets, functions)                                                       \
  for (size_t row##_at = 0; row##_at < (functions).count; row##_at++)                              \
    BUCKET_EACH (row, buckets, (functions).items[row##_at])

// In an imported graph, a counted call from nowhere is one from a function without a name.
static inline bool call_is_root(const Profile *profile, const Call *call) {
  return call->site == LOCATION_UNKNOWN &&
         (!call->count || profile->flags & PROFILE_HAS_EXACT_INCLUSIVE);
}

static inline FunctionId call_caller(const Profile *profile, const Call *call) {
  return profile->locations.items[call->site].function;
}

static inline int64_t *graph_self(const Graph *graph, FunctionId function) {
  return graph->self + function * graph->width;
}

static inline int64_t *graph_inclusive(const Graph *graph, FunctionId function) {
  return graph->inclusive + function * graph->width;
}

static inline const int64_t *graph_call_values(const Graph *graph, size_t row) {
  return graph->call_values + row * graph->width;
}

// False for a function that never ran, or that the view leaves out.
static inline bool graph_has(const Graph *graph, FunctionId function) {
  return graph->calls[function] || graph->is_caller[function] ||
         !values_are_zero(graph_self(graph, function), graph->width) ||
         !values_are_zero(graph_inclusive(graph, function), graph->width);
}
