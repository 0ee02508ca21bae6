// Finds the line by which a person would name a loop, and the lines that it spans.
#pragma once
#include "analysis/loops.h"
#include "analysis/loops/control_flow.h"
#include "analysis/loops/source_shape.h"

// Set the first two and zero the rest.
typedef struct {
  const ControlFlow *flow;
  SourceShapes *shapes;
  VEC(uint32_t) blocks;         // Of the loop in hand, those of inner loops included.
  VEC(uint32_t) exits, latches; // Its steps that leave it, and that lead back to its header.
} Namer;

// Sets the loop's place and range. Its parent must be named.
void naming_place_loop(const Namer *namer, Loop *loop);

// The test of an outer loop may have no line but that of the loop in hand, as under OpenMP. If the
// loop in hand ends only by its own test, this gives its parent the statement around that.
void naming_move_parent_out(const Namer *namer, Loop *parent, const Loop *loop);

// Whether two named cycles, one within the other, are ways round the same loop of the source.
bool naming_is_same_statement(const Namer *namer, const Loop *outer, const Loop *inner);

// Whether a jump back to a named loop's header closes another loop, which shares that header.
bool naming_is_inner_latch(const Namer *namer, const Loop *loop, uint32_t header_step,
                           uint32_t latch_step);

void naming_free(Namer *namer);
