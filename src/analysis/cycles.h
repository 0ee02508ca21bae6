// Cycle detection for other tools' graphs, where a function that takes part in mutual recursion
// has no exact inclusive cost. Each cycle becomes a function of its own, which receives the calls
// from outside and calls its members. Calls between members keep their counts and lose their cost,
// so a member's inclusive cost is its own and that of its calls out of the cycle. All are exact.
#pragma once
#include "analysis/graph.h"

bool cycles_exist(const Graph *graph);

// Before anything is hidden.
void cycles_gather(View *view);
