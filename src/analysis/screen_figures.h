// How evenly the frames of each surface came.
#pragma once
#include "model/profile.h"

// A frame at 60 Hz, and room for the jitter of frames that are all on time.
enum { USUAL_BUDGET_NS = 18000000 };

typedef struct {
  SurfaceId id;
  uint32_t number;           // From 1. The surface with most frames is the first.
  const ScreenFrame *frames; // Its own, less the first.
  size_t count;
  const ScreenFrame *first;    // Null if it is out of view.
  const ScreenFrame **slowest; // Those `count`, the slowest first.
  uint32_t flags;              // Of all of them together.
  double rate_hz;              // Idle time included.
} Screen;

typedef struct {
  Screen *items;
  size_t count;
} Screens;

// Those that have frames in `shown`, which is `whole` or a view of it.
Screens screens_find(Arena *arena, const Profile *whole, const Profile *shown);

// The least time that at least this percentage of the frames keep within, or 0 if there are none.
int64_t screen_percentile_ns(const Screen *screen, unsigned percent);

size_t screen_count_over(const Screen *screen, int64_t budget_ns);

// Each column's mean over the middle half of the frames by length.
ScreenFrame screen_usual_frame(const Screen *screen);

// Those frames, as a part of `slowest`.
size_t screen_find_usual(const Screen *screen, const ScreenFrame *const **usual);
