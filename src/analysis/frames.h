// The chain of source positions at one location, from the innermost inlined function out to
// the function that holds the code.
#pragma once
#include "model/profile.h"

typedef struct {
  InlineId inlined; // The function that the position is in; INLINE_NONE for the outermost.
  StringId file;
  uint32_t line;
} Frame;

static inline Frame frame_innermost(const Profile *profile, const Location *location) {
  Frame frame = {location->inlined, location->file, location->line};
  if (!frame.file && !frame.line) // Code with no line still belongs to its function's file.
    frame.file = location->inlined ? profile->inlines.items[location->inlined].file
                                   : profile->functions.items[location->function].file;
  return frame;
}

// Steps to the position of the inlined call, or returns false at the outermost frame.
static inline bool frame_step_out(const Profile *profile, Frame *frame) {
  if (!frame->inlined)
    return false;
  const Inline *call = &profile->inlines.items[frame->inlined];
  *frame = (Frame){call->parent, call->call_file, call->call_line};
  return true;
}

static inline Frame frame_outermost(const Profile *profile, const Location *location) {
  Frame frame = frame_innermost(profile, location);
  while (frame_step_out(profile, &frame))
    continue;
  return frame;
}
