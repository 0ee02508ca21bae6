// The frames that a program put on the screen. Profile holds these rows, so include
// model/profile.h.
#pragma once
#include <stdint.h>

// Its functions stand in stacks for those of OpenGL and Vulkan.
#define FRAMES_AGENT_FILE "libexec/quern/frames.so"

enum { SCREEN_FRAME_LIMIT = 1 << 20 };
#define SCREEN_FRAME_LIMIT_WARNING "frames past the limit of 1,048,576 are left out"

// A program that has waited this long for something to happen was not drawing a frame.
enum { SCREEN_IDLE_NS = 50000000 };

typedef uint32_t SurfaceId;

// What a series of frames was shown in: a window, or the marks of quern.h.
typedef struct {
  uint32_t part;
  uint32_t name; // A string: "GLX", "Vulkan".
} Surface;

typedef enum {
  SCREEN_FRAME_IS_FIRST = 1 << 0, // It begins with the program, and no figure counts it.
  SCREEN_FRAME_FOLLOWS_IDLE = 1 << 1,
  // Which of its columns are known.
  SCREEN_FRAME_HAS_PRESENT = 1 << 2,
  SCREEN_FRAME_HAS_SCENE = 1 << 3,
  SCREEN_FRAME_HAS_GL_CALLS = 1 << 4,
  SCREEN_FRAME_HAS_GPU_TIME = 1 << 5,
} ScreenFrameFlag;

// It lasts from the end of the surface's last presentation, or of the program's last idleness, to
// the end of its own. A surface's rows are together, in the order of time.
typedef struct {
  int64_t start_ns, duration_ns;
  int64_t present_ns;           // Within the call that showed it.
  int64_t layout_ns, render_ns; // Of a scene graph: polishing and synchronising, and then drawing.
  int64_t gpu_ns;
  int64_t stall_ns, upload_bytes;
  uint32_t draw_calls, uploads, stalls;
  uint32_t number; // From 1, within its surface.
  SurfaceId surface;
  uint32_t thread; // That presented it.
  uint32_t flags;
} ScreenFrame;

static inline int64_t screen_frame_end_ns(const ScreenFrame *frame) {
  return frame->start_ns + frame->duration_ns;
}
