#include "formats/qml/scene.h"

#include "formats/idle_frames.h"

#include <glib.h>

enum { LOOP_SYNC, LOOP_RENDER, LOOP_SWAP, LOOP_STAGE_COUNT };
enum { POLISH_AND_SYNC_STAGE_COUNT = 4, LEAST_GAP_NS = 500000 };

static bool joins(const TimeRange *burst, int64_t start_ns) {
  return start_ns >= burst->start_ns && start_ns - burst->end_ns < LEAST_GAP_NS;
}

static void add_work(Scene *scene, int64_t start_ns, int64_t end_ns) {
  while (scene->bursts.count && scene->bursts.items[scene->bursts.count - 1].start_ns >= start_ns &&
         scene->bursts.items[scene->bursts.count - 1].end_ns <= end_ns)
    scene->bursts.count--;
  TimeRange *last = scene->bursts.count ? &scene->bursts.items[scene->bursts.count - 1] : NULL;
  if (last && joins(last, start_ns))
    last->end_ns = MAX(last->end_ns, end_ns);
  else
    VEC_PUSH(&scene->bursts, (TimeRange){start_ns, end_ns});
}

// A stage that Qt skips can have a negative length, or one from before the trace began.
static int64_t measure(int64_t end_ns, const int64_t *given_ns, size_t count, int64_t *stages_ns) {
  int64_t start_ns = end_ns;
  while (count--) {
    stages_ns[count] = given_ns[count] > 0 && given_ns[count] <= start_ns ? given_ns[count] : 0;
    start_ns -= stages_ns[count];
  }
  return start_ns;
}

void qml_scene_add_step(Scene *scene, int64_t end_ns, uint32_t step, const int64_t *stages_ns) {
  size_t count = step == SCENE_RENDER_LOOP       ? LOOP_STAGE_COUNT
                 : step == SCENE_POLISH_AND_SYNC ? POLISH_AND_SYNC_STAGE_COUNT
                                                 : step == SCENE_POLISH;
  if (!count)
    return;
  int64_t lengths_ns[SCENE_STAGE_COUNT];
  int64_t start_ns = measure(end_ns, stages_ns, count, lengths_ns);
  add_work(scene, start_ns, end_ns);
  if (step != SCENE_RENDER_LOOP) {
    scene->polish_ns = lengths_ns[0];
    VEC_PUSH(&scene->polishes, (TimeRange){start_ns, end_ns});
    return;
  }
  scene->is_full = scene->frames.count == SCREEN_FRAME_LIMIT;
  if (!scene->is_full)
    VEC_PUSH(&scene->frames, (ScreenFrame){start_ns, end_ns - start_ns, lengths_ns[LOOP_SWAP],
                                           scene->polish_ns + lengths_ns[LOOP_SYNC],
                                           .render_ns = lengths_ns[LOOP_RENDER]});
  scene->polish_ns = 0;
}

static int compare_bursts(const void *left, const void *right) {
  const TimeRange *a = left, *b = right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void qml_scene_add_call(Scene *scene, int64_t start_ns, int64_t end_ns) {
  if (!scene->has_calls)
    VEC_SORT(&scene->polishes, compare_bursts);
  scene->has_calls = true;
  const TimeRange *polishes = scene->polishes.items;
  while (scene->polishes_passed < scene->polishes.count &&
         polishes[scene->polishes_passed].end_ns < end_ns)
    scene->polishes_passed++;
  if (!scene->polishes_passed || polishes[scene->polishes_passed - 1].start_ns <= start_ns)
    add_work(scene, start_ns, end_ns);
}

static int compare_ends(const void *left, const void *right) {
  int64_t a = screen_frame_end_ns(left), b = screen_frame_end_ns(right);
  return (a > b) - (a < b);
}

static Idleness find_gaps(Scene *scene) {
  VEC_SORT(&scene->bursts, compare_bursts);
  Idleness gaps = {0};
  int64_t busy_until_ns = 0;
  VEC_EACH (burst, &scene->bursts) {
    if (burst->start_ns > busy_until_ns)
      VEC_PUSH(&gaps, (TimeRange){busy_until_ns, burst->start_ns});
    busy_until_ns = MAX(busy_until_ns, burst->end_ns);
  }
  return gaps;
}

void qml_scene_finish(Scene *scene, Profile *profile, ThreadId thread, int64_t start_ns) {
  if (!scene->frames.count)
    return;
  AUTO_VEC Idleness gaps = find_gaps(scene);
  VEC_SORT(&scene->frames, compare_ends);
  Surface surface = {profile->threads.items[thread].part, profile_intern(profile, STR("Qt Quick"))};
  SurfaceId id = (SurfaceId)VEC_PUSH(&profile->surfaces, surface);
  start_ns = CLAMP(start_ns, 0, scene->bursts.items->start_ns);
  VEC_EACH (frame, &scene->frames) {
    int64_t end_ns = screen_frame_end_ns(frame);
    frame->flags = SCREEN_FRAME_HAS_PRESENT | SCREEN_FRAME_HAS_SCENE |
                   (frame == scene->frames.items ? SCREEN_FRAME_IS_FIRST : 0);
    frame->start_ns = start_ns;
    frame->duration_ns = end_ns - start_ns;
    frame->number = (uint32_t)(frame - scene->frames.items) + 1;
    frame->surface = id;
    frame->thread = thread;
    idle_frames_trim(frame, &gaps);
    VEC_PUSH(&profile->screen_frames, *frame);
    start_ns = end_ns;
  }
  if (scene->is_full)
    profile_warn(profile, SCREEN_FRAME_LIMIT_WARNING);
}

void qml_scene_free(Scene *scene) {
  VEC_FREE(&scene->frames);
  VEC_FREE(&scene->bursts);
  VEC_FREE(&scene->polishes);
}
