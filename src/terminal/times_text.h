// Time on and off the CPU: in all, by thread, and by where threads wait. Each of these prints
// nothing for a profile that has no such times.
#pragma once
#include "terminal/figures.h"

// The elapsed, CPU and off-CPU time after `prefix`, and then how the samples were taken.
void times_print_totals(Figures *figures, const char *prefix);

// Off-CPU time by cause, and the lines that wait longest, unless there is next to none. Returns the
// name of the user's function that waits longest, or nothing.
Str times_print_waits(Figures *figures);

// Each thread's lifetime, and what it was spent on.
void times_print_threads(Figures *figures, RowList threads);

// If they were recorded: how often the threads were woken, and where.
void times_print_wakeups(Figures *figures);
