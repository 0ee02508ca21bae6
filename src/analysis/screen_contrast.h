// What a program did during a frame, beside what it does in a usual one. That is the time of the
// thread that presents, on the CPU and off it, and what the process's other threads did other than
// wait for work.
#pragma once
#include "analysis/screen_figures.h"
#include "analysis/stack_sites.h"

// One function of the user's in one state.
typedef struct {
  int64_t time_ns, usual_ns;
  // These are of its place that differs most, and there of the stack that took longest.
  StackSite site;
  StackId stack;
  LocationId location;
  ThreadId thread;
  bool is_elsewhere; // Not in the thread that presents.
} Doing;

typedef struct {
  const ScreenFrame *frame;
  Doing *items; // The greatest excess first.
  size_t count;
  const Doing *culprit; // Null unless one explains much of the frame's own excess.
} Contrast;

static inline int64_t doing_excess_ns(const Doing *doing) {
  return doing->time_ns - doing->usual_ns;
}

// Returns one for each of the frames, which are the screen's. `profile`
// has all its time, and nothing hidden.
Contrast *screen_contrast(Arena *arena, const Profile *profile, const Screen *screen,
                          const ScreenFrame *const *frames, size_t count);

// "sleeping in usleep at level.c:12 in load", and for another thread ", in thread loader".
Str doing_text(Arena *arena, const Profile *profile, const Doing *doing);
