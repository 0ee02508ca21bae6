// Finds the loops in a function's control flow, and how they nest.
#pragma once
#include "analysis/loops.h"
#include "analysis/loops/control_flow.h"
#include "analysis/loops/source_shape.h"

// Deeper loops count as part of the one around them. This bounds the time.
enum { DEEPEST_LOOP = 32 };

// Loops with all but their costs and classes, each after its parent.
typedef VEC(Loop *) LoopDrafts;

// Sets the innermost loop of each block, in `loops_of_blocks`.
void forest_find(Arena *arena, const ControlFlow *flow, SourceShapes *shapes, LoopDrafts *drafts,
                 Loop **loops_of_blocks);
