// What the agent of `quern sample --frames` notes. It follows the sampler's shared memory, and is
// only appended to, so the recorder reads it once, at the end.
#pragma once
#include "preload/sampler/protocol.h"

enum { FRAME_LOG_SIZE = 1 << 20 };

typedef enum {
  ENTRY_UNFINISHED,
  ENTRY_MARK,
  ENTRY_GLX,
  ENTRY_EGL,
  ENTRY_VULKAN,
  ENTRY_SWAPCHAIN,     // No frame: `surface` is a swapchain that was made for the surface `owner`.
  ENTRY_LEFT_DRAWABLE, // No frame: the calls since the last entry were for the drawable `surface`.
  ENTRY_KIND_COUNT,
} EntryKind;

// A thread's, since it started.
typedef struct {
  int64_t stall_ns, upload_bytes;
  uint32_t draw_calls, uploads, stalls;
} GlTotals;

typedef struct {
  _Atomic uint32_t kind; // It is written last.
  uint32_t process_id, thread_id;
  int64_t start_ns, end_ns; // Of the call that showed the frame.
  uint64_t surface, owner;
  _Atomic int64_t gpu_ns; // It comes some frames later, or stays 0.
  GlTotals totals;
} FrameEntry;

typedef struct {
  _Atomic uint64_t count; // It goes on past the size.
  atomic_bool has_missed_hooks;
  FrameEntry entries[FRAME_LOG_SIZE];
} FrameLog;

static inline FrameLog *frame_log_of(AgentSession *session) {
  return (FrameLog *)(session + 1);
}
