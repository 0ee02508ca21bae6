// The heap over time as a small chart, with its peak, who holds that, and the leaks.
#pragma once
#include "query/source_text.h"
#include "terminal/figures.h"

// Prints nothing for a profile without moments.
void heap_print(Figures *figures, SourceText *source);
