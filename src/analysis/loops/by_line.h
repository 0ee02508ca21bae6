// Loops in a profile that has jumps between lines but no addresses, as Callgrind writes without
// --dump-instr=yes. The order of the instructions is lost there, so all that is found is an
// estimate.
#pragma once
#include "analysis/loops/forest.h"

// Fills `flow` with a step and a block for each line, and no edges.
void by_line_find_steps(ControlFlow *flow, const Graph *graph, FunctionId function, EventId runs);

void by_line_find_loops(Arena *arena, const ControlFlow *flow, const JumpRows *jumps,
                        LoopDrafts *drafts, Loop **loops_of_blocks);
