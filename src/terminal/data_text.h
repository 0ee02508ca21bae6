// Which data misses, as `quern report --by data` and the summary show it.
#pragma once
#include "query/source_text.h"
#include "terminal/figures.h"

void data_print_page(Figures *figures, Page page, SourceText *source);

// Names the costliest data, or the way to learn it where misses matter.
void data_print_summary(Figures *figures);
