// The locks that threads waited for.
#pragma once
#include "terminal/figures.h"

// A line for each of the few that matter. Returns whether there was any.
bool locks_print_summary(Figures *figures);

// Each with all the lines that wait for it, and those where its holder is meanwhile. Of `paging`,
// the filters, the threshold and `top` apply.
void locks_print_page(Figures *figures, const Paging *paging);
