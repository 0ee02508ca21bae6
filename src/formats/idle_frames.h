// A program that draws only when something happens is not late while it waits for that.
#pragma once
#include "analysis/time_range.h"

// In the order of time, and apart from each other.
typedef VEC(TimeRange) Idleness;

// If the program was idle for SCREEN_IDLE_NS within the frame, has that begin with the work that
// led to it.
void idle_frames_trim(ScreenFrame *frame, const Idleness *idleness);
