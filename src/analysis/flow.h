// The calls between functions, merged over lines and threads, for following cost from one function
// to the next.
//
// Under mutual recursion a function's calls overlap: in the stack A B A C, both of A's calls carry
// the cost. Cutting the loop out, which leaves A C, gives costs that do add up. Those are "folded",
// and are estimated by letting each function's cost flow back to its callers in proportion.
#pragma once
#include "analysis/graph.h"

typedef enum { TO_CALLEES, TO_CALLERS, DIRECTION_COUNT } Direction;

#define NO_FUNCTION UINT32_MAX

// All the calls between two different functions, as one of them sees it.
typedef struct {
  const int64_t *cost, *folded; // By event. They differ only towards callees.
  int64_t calls, recursive_calls;
  FunctionId other;
  uint8_t flags; // CallFlags.
  bool is_idle;  // No cost passes, not even by recursion.
} Link;

typedef struct {
  Link *items;
  size_t count;
} Links;

typedef struct {
  Links links[DIRECTION_COUNT];
  int64_t *started; // By event: the cost of the stacks that begin in it.
  int64_t *folded;  // By event: its inclusive cost, less that of the loops that it is part of.
  int64_t calls_to_itself;
  uint32_t component; // As in Digraph.
  bool is_in_cycle;   // It takes part in mutual recursion.
} Junction;

typedef struct Flow {
  const Graph *graph;
  Junction *functions; // By id.
  Buckets members;     // Functions by component, the costliest first.
  size_t function_count, component_count;
} Flow;

// Where a walk begins: a function, or code that is spread over several, as inlined code is.
typedef struct {
  FunctionId function; // Or NO_FUNCTION.
  const bool *holds;   // By id: the functions that are wholly part of it.
  FunctionList hosts;  // Those that hold any of it.
  const int64_t *self, *inclusive;
  uint8_t estimates;
  Links links[DIRECTION_COUNT];
  const bool *holds_inlines; // Optional, by id: the inlined calls that are part of it.
} Anchor;

// These live as long as the arena and the graph.
const Flow *flow_new(Arena *arena, const Graph *graph);
Anchor flow_anchor(Arena *arena, const Flow *flow, FunctionId function);

// The function that has most of its inclusive cost in loops, which estimated paths lack; or
// NO_FUNCTION if that is not much of the total for any.
FunctionId flow_most_folded(const Flow *flow, EventId event);

// Works out a function's figures from its neighbours', and says whether they moved noticeably.
typedef bool Settle(void *context, FunctionId function);

// Settles each function before those that lie in `direction` from it. A cycle is gone over until
// it is at rest. `wanted` is by id, or null for all.
void flow_sweep(const Flow *flow, Direction direction, const bool *wanted, Settle *settle,
                void *context);

// Stores a figure for a Settle, and returns its answer.
bool flow_store(int64_t *figure, int64_t value);

// Returns `value` times `part` over `whole`, or 0 if that is 0. Exact where two of them are equal.
int64_t flow_scale(int64_t value, int64_t part, int64_t whole);

static inline Direction direction_opposite(Direction direction) {
  return direction == TO_CALLEES ? TO_CALLERS : TO_CALLEES;
}
