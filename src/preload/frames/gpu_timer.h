// A frame's time on the GPU: from a timestamp before its first drawing to one before it is shown.
// Timestamps leave the program's own timer queries alone. Nothing here waits for the GPU, or raises
// an error of OpenGL.
#pragma once
#include "preload/frames/protocol.h"

typedef struct GpuTimer GpuTimer;

extern __thread bool gpu_timer_awaits_drawing;
void gpu_timer_begin_frame(void);

// Before each drawing, of which only a frame's first counts.
static inline void gpu_timer_note_drawing(void) {
  if (__builtin_expect(gpu_timer_awaits_drawing, false))
    gpu_timer_begin_frame();
}

// The next drawing may be the first of another frame.
void gpu_timer_note_change(void);

// Before and after `present`, a function of that kind. The timer and the entry may be null.
GpuTimer *gpu_timer_end_frame(EntryKind kind, const void *present);
void gpu_timer_collect(GpuTimer *timer, FrameEntry *entry);

// A context is being destroyed, and its address may be given to another. Null is for all.
void gpu_timer_forget(void *context);
