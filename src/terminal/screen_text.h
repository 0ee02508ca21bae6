// Frames as text: each surface's figures, its slowest frames, and one frame beside a usual one.
#pragma once
#include "query/screen_rows.h"
#include "terminal/figures.h"

// With the few slowest frames, if they are over the budget. Returns whether any is.
bool screen_print_summary(Figures *figures, int64_t budget_ns);

void screen_print_page(Figures *figures, int64_t budget_ns, size_t top);

// `frame` is one of the original profile's, and is in view.
void screen_print_frame(Figures *figures, const ScreenFrame *frame);
