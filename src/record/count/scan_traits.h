// Reads a loop's machine code to tell a search from other work. It follows where each value comes
// from, through registers and local variables, in the order of the instructions' addresses.
#pragma once
#include "analysis/loops.h"

// Returns the SCAN_ flags of model/evidence.h.
uint32_t scan_traits(const Graph *graph, LoopFinder *finder, const Loop *loop);

// Whether what the call returns decides if the loop around it goes on.
bool scan_has_call_in_condition(const Graph *graph, LoopFinder *finder, LocationId site);
