// Rows of a timeline as columns of equal time, one for each pixel. The work follows the stretches
// in the window plus the columns, however long a stretch is.
#pragma once
#include "query/lanes.h"

enum { COLUMN_LEVELS = 32 };

// By state, and then by column: how high the state is stacked there, in levels. A state that the
// row does not have in the window is null.
typedef struct {
  uint8_t *levels[STATE_COUNT];
  double peak; // How many threads the full height stands for.
} Columns;

// A thread has all its states, and a call is as high as it is deep. A sum of threads has only the
// busy states, since a pool of idle threads would dwarf them.
Columns lane_columns_of_states(Arena *arena, const LaneRow *row, TimeRange window, size_t width);

// The highest level of each column, and 0 before the curve begins.
uint8_t *lane_columns_of_curve(Arena *arena, const Curve *curve, TimeRange window, size_t width);

// Each column is as high as its longest frame, which is in one of the two by the budget.
typedef struct {
  uint8_t *timely, *late;
  int64_t highest_ns; // What the full height stands for. Longer frames are cut off.
} FrameColumns;

FrameColumns lane_columns_of_frames(Arena *arena, const Screen *screen, int64_t budget_ns,
                                    TimeRange window, size_t width);
