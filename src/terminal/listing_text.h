// Machine code with its costs, jumps and calls, under the source lines that it came from.
#pragma once
#include "query/loop_marks.h"
#include "query/source_text.h"
#include "terminal/figures.h"

void listing_print(Figures *figures, Listing listing, const LoopMarks *marks, uint32_t mark_width,
                   SourceText *source);
