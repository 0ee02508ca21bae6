// What one row of a timeline was doing within a short window, as for a tooltip.
#pragma once
#include "query/lanes.h"

typedef struct {
  double threads[STATE_COUNT]; // How many were in each state, on average. Instants add nothing.
  // For a thread, the longest stretch of the stack that it spent most of the window in. Null if no
  // stack is known.
  const Stretch *usual;
} Activity;

Activity activity_of_row(const LaneRow *row, TimeRange window);
