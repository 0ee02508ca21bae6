// The loops of a function, recovered from the control flow that ran.
//
// A loop is a set of instructions that all reach each other, with a header at which a round
// begins. So a loop that never went round a second time is none, and neither is one that the
// compiler unrolled completely. One loop of the source may become several, such as a vectorised
// one and its remainder.
#pragma once
#include "analysis/frames.h"
#include "analysis/graph.h"

typedef struct Loop {
  FunctionId function;
  const struct Loop *parent; // Null for an outermost loop.
  uint32_t depth;            // 1 for an outermost loop.
  uint32_t descendant_count; // The loops within it, which follow it in its function's list.
  LocationId header;
  uint64_t address;    // Of the header; 0 if unknown.
  bool is_irreducible; // It is also entered elsewhere than at its header.

  // Where its `for` or `while` stands, in the innermost function that holds all of it. That may
  // be an inlined one: frame_step_out leads to the lines that call it. The line is 0 if unknown.
  Frame place;
  uint32_t first_line, last_line; // Of what ran, in the file of `place`.

  int64_t entries;    // From outside the loop.
  int64_t iterations; // How often the header ran, less the rounds of an inner loop that shares it.

  // By event. `self` is what its instructions cost outside inner loops. `inclusive` adds the calls
  // made from there, and the inner loops.
  const int64_t *self, *inclusive;
  uint8_t estimates;

  // Instructions run outside inner loops, by class. All are unknown if the profile does not tell
  // arithmetic from other instructions.
  int64_t classes[INSTRUCTION_CLASS_COUNT];
} Loop;

// An instruction, or a line where the profile has no addresses.
typedef struct {
  LocationId location;
  const Loop *loop; // The innermost that holds it.
  int64_t runs;
} LoopMember;

typedef struct {
  const Loop *items; // As an outline: each before those within it, and otherwise in source order.
  size_t count;
  const LoopMember *members; // Of all the loops, by address or line.
  size_t member_count;
} Loops;

typedef struct LoopFinder LoopFinder;

// Whether the profile has jumps, and counts of instructions.
bool loops_are_recorded(const Profile *profile);

// Does no work yet. The finder and all its answers live as long as the arena and the graph.
LoopFinder *loop_finder_new(Arena *arena, const Graph *graph);

// Takes time in proportion to the function's size, once. Empty if the profile has no jumps.
const Loops *loops_of(LoopFinder *finder, FunctionId function);

// The innermost loop that holds a location, or null.
const Loop *loop_at(LoopFinder *finder, LocationId id);
const Loop *loop_at_address(LoopFinder *finder, FunctionId function, uint64_t address);

// Whether `inner`, which may be null, is `outer` or lies within it.
static inline bool loop_holds(const Loop *outer, const Loop *inner) {
  return inner && inner->function == outer->function && inner >= outer &&
         inner <= outer + outer->descendant_count;
}
