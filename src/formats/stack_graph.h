// Derives a profile's graph from its stacks, exactly.
#pragma once
#include "formats/graph_rows.h"

// Fills `costs` and `calls`, which must be empty. The time follows the frames that each thread has.
// Where there are no call counts, a count of 1 only marks a call that is recursive.
void stack_graph_derive(GraphRows *graph);
