// An exception or a `longjmp` leaves a function by a call and comes back at another place. No jump
// records that, yet a loop may go round by it.
#pragma once
#include "analysis/loops/control_flow.h"

// Joins the calls that did not return to the landing pads, and to the returns from `setjmp`. Which
// led to which is judged by their counts, and then by their lines.
void unwinding_add_edges(ControlFlow *flow);
