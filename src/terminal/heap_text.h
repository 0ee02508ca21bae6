// The heap over time as a chart of characters, with its peak and who held that.
#pragma once
#include "terminal/figures.h"

// Prints nothing for a profile without one, and otherwise ends with a blank line.
void heap_print(Figures *figures);
