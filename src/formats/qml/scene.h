// Qt Quick's frames, from the steps of its scene graph. Time in which neither that nor QML is at
// work counts as idle.
#pragma once
#include "analysis/time_range.h"
#include "formats/qml/events.h"

// Zeroed, it is ready.
typedef struct {
  VEC(ScreenFrame) frames; // Each begins with its render loop, for now.
  VEC(TimeRange) bursts;   // Of work.
  VEC(TimeRange) polishes; // Steps of the engine's own thread.
  size_t polishes_passed;
  int64_t polish_ns; // For the next frame.
  bool is_full, has_calls;
} Scene;

void qml_scene_add_step(Scene *scene, int64_t end_ns, uint32_t step, const int64_t *stages_ns);

// After all steps, and in the order of their ends. A call that frames are prepared within runs an
// event loop, as for a dialog, and so is mostly idle.
void qml_scene_add_call(Scene *scene, int64_t start_ns, int64_t end_ns);

// Moves the frames into the profile.
void qml_scene_finish(Scene *scene, Profile *profile, ThreadId thread, int64_t start_ns);
void qml_scene_free(Scene *scene);
