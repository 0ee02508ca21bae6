// Puts a function's loops in the order of an outline, and adds up their costs.
#pragma once
#include "analysis/loops/forest.h"

// Uses up the drafts.
const Loops *measuring_finish(Arena *arena, const ControlFlow *flow, const LoopDrafts *drafts,
                              Loop *const *loops_of_blocks);
