#include "formats/idle_frames.h"

// A toolkit that is asked for a frame may wait this long for the screen before it draws.
enum { LONGEST_DELAY_NS = 20000000 };

static size_t count_before(const Idleness *idleness, int64_t time_ns) {
  size_t low = 0, high = idleness->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (idleness->items[middle].end_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void idle_frames_trim(ScreenFrame *frame, const Idleness *idleness) {
  int64_t end_ns = screen_frame_end_ns(frame), idle_ns = 0, start_ns = frame->start_ns;
  TimeRange before_present = {frame->start_ns, end_ns - frame->present_ns};
  size_t index = count_before(idleness, before_present.end_ns);
  while (index-- && idleness->items[index].end_ns > frame->start_ns && idle_ns < SCREEN_IDLE_NS) {
    if (idle_ns <= LONGEST_DELAY_NS)
      start_ns = idleness->items[index].end_ns;
    idle_ns += time_range_length_ns(time_range_clip(before_present, idleness->items[index]));
  }
  if (idle_ns < SCREEN_IDLE_NS || frame->flags & SCREEN_FRAME_IS_FIRST)
    return;
  frame->start_ns = start_ns;
  frame->duration_ns = end_ns - start_ns;
  frame->flags |= SCREEN_FRAME_FOLLOWS_IDLE;
}
