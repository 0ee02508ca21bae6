// What `quern scale` prints for people.
#pragma once
#include "query/scaling.h"
#include "terminal/terminal.h"

// The dominant function is listed even if it is not among the `top`.
void scaling_print(Terminal *terminal, const Graph *graph, const Scaling *scaling, size_t top);
