// Narrows a view to a range of time. Costs, calls and stacks are made again from the samples, or
// for a thread that has none, from the spans of its calls. Whatever has no time is left out.
#pragma once
#include "analysis/time_range.h"
#include "analysis/view.h"

// Before anything else is chosen. A call is counted in the range where it began.
void view_keep_time(View *view, TimeRange range);
