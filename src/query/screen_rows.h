// The frames of a view: each surface's figures and its slowest frames, with their causes.
#pragma once
#include "analysis/screen_contrast.h"
#include "analysis/view.h"
#include "base/error.h"

#define NO_FRAMES_ERROR "it holds no frames; record with 'quern sample --frames' or 'quern qml'"

enum { SHOWN_PERCENTILE_COUNT = 4 };
extern const unsigned SHOWN_PERCENTILES[SHOWN_PERCENTILE_COUNT];

typedef struct {
  Screen screen;     // Of the frames in view.
  ScreenFrame usual; // Of the whole recording, like the contrasts.
  Str name;          // "GLX", or among several "2: GLX in game".
  size_t over_count;
  const Contrast *slowest;
  size_t slowest_count;
} ScreenRow;

typedef struct {
  const Profile *profile; // Which the contrasts' stacks are of.
  int64_t zero_ns;        // The start of the recording.
  int64_t budget_ns;
  ScreenRow *items;
  size_t count;
} ScreenRows;

// Each has its `top` slowest frames, up to a limit.
ScreenRows screen_rows(Arena *arena, const View *view, int64_t budget_ns, size_t top);

// Null gives USUAL_BUDGET_NS. `name` is the option's, for the error.
bool screen_rows_read_budget(const char *name, const char *text, int64_t *budget_ns, Error *error);

// Takes "17", "slowest", or either after a surface's number and a colon.
const ScreenFrame *screen_rows_find_frame(const Profile *profile, const char *name,
                                          const char *text, Error *error);
