// Inclusive costs for other tools' graphs, whose recursive calls repeat the cost of the calls
// around them and whose stacks have no root calls.
//
// Outside cycles, and under direct recursion, the figures are exact. A cycle as a whole is
// exact too, and bounds each of its members; a member whose bounds do not meet gets the upper
// one, marked as an estimate.
#pragma once
#include "analysis/graph.h"

// Completes a graph that has its self costs and call counts.
void imported_settle(Graph *graph);

// Callgrind names the deeper levels of a recursive function f'2 and so on. Returns the "f".
Str imported_name_without_level(Str name);
