#include "record/sample/build/idleness.h"

#include "base/memory.h"
#include "formats/idle_frames.h"

// How far above the call that waits each may stand. A loop that also runs the program's callbacks
// is found further above any wait of theirs.
static const struct {
  const char *prefix;
  size_t reach;
} EVENT_WAITS[] = {
    {"g_main_context_iterat", 4},
    {"g_main_loop_run", 3},
    {"QEventDispatcherUNIX::processEvents", 3},
    {"xcb_wait_for_event", 4},
    {"XNextEvent", 6},
    {"wl_display_dispatch", 3},
    {"glfwWaitEvents", 6},
    {"SDL_WaitEvent", 8},
    {"fgPlatformSleepForEvents", 3},
    {"glutMainLoop", 4},
};

// These libraries wait in functions that they do not export, and so mostly have no names.
static const char *const WINDOW_LIBRARIES[] = {"libSDL", "libglfw", "libglut"};

enum { CONDITION_REACH = 6, LIBRARY_REACH = 2 };

static bool is_within(const Profile *profile, StackId stack, const char *prefix, size_t reach) {
  const Stack *stacks = profile->stacks.items;
  for (; stack && reach; reach--) {
    stack = stacks[stack].parent;
    StringId name = profile->functions.items[stacks[stack].function].name;
    if (str_starts_with(profile_string(profile, name), str_from(prefix)))
      return true;
  }
  return false;
}

static bool is_called_by_window_library(const Profile *profile, StackId stack) {
  for (size_t reach = LIBRARY_REACH; stack && reach; reach--) {
    stack = profile->stacks.items[stack].parent;
    ObjectId object = profile->functions.items[profile->stacks.items[stack].function].object;
    Str name =
        str_from(basename(profile_string(profile, profile->objects.items[object].path).data));
    for (size_t i = 0; i < COUNT_OF(WINDOW_LIBRARIES); i++)
      if (str_starts_with(name, str_from(WINDOW_LIBRARIES[i])))
        return true;
  }
  return false;
}

static bool waits_for_events(const Profile *profile, StackId stack) {
  if (profile_wait_cause(profile, profile->stacks.items[stack].function) != WAIT_IO)
    return false;
  for (size_t i = 0; i < COUNT_OF(EVENT_WAITS); i++)
    if (is_within(profile, stack, EVENT_WAITS[i].prefix, EVENT_WAITS[i].reach))
      return true;
  return is_called_by_window_library(profile, stack);
}

typedef struct {
  Idleness idleness;
  bool presents;
  size_t next_shared; // Of its process's first thread.
} Waiter;

// Qt Quick's render thread waits so for the first thread, be that idle or late.
static void share_idleness(Waiter *waiter, TimeRange wait, const Idleness *shared) {
  for (; waiter->next_shared < shared->count; waiter->next_shared++) {
    TimeRange stretch = shared->items[waiter->next_shared];
    if (stretch.start_ns < wait.end_ns && stretch.end_ns > wait.start_ns)
      VEC_PUSH(&waiter->idleness, time_range_clip(wait, stretch));
    if (stretch.end_ns > wait.end_ns)
      return;
  }
}

void idleness_trim_frames(Profile *profile) {
  AUTO_FREE Waiter *waiters = memory_new(profile->threads.count, sizeof *waiters);
  AUTO_FREE ThreadId *firsts = memory_new(profile->parts.count, sizeof *firsts);
  for (ThreadId id = (ThreadId)profile->threads.count; id--;)
    firsts[profile->threads.items[id].part] = id;
  VEC_EACH (frame, &profile->screen_frames)
    waiters[frame->thread].presents = true;
  VEC_EACH (span, &profile->spans)
    if (span->kind == SPAN_WAITING &&
        span->thread == firsts[profile->threads.items[span->thread].part] &&
        waits_for_events(profile, span->stack))
      VEC_PUSH(&waiters[span->thread].idleness,
               time_range_lasting(span->start_ns, span->duration_ns));
  VEC_EACH (span, &profile->spans) {
    Waiter *waiter = &waiters[span->thread],
           *first = &waiters[firsts[profile->threads.items[span->thread].part]];
    if (span->kind != SPAN_WAITING || !waiter->presents || waiter == first)
      continue;
    TimeRange wait = time_range_lasting(span->start_ns, span->duration_ns);
    if (waits_for_events(profile, span->stack))
      VEC_PUSH(&waiter->idleness, wait);
    else if (is_within(profile, span->stack, "QWaitCondition::wait", CONDITION_REACH))
      share_idleness(waiter, wait, &first->idleness);
  }
  VEC_EACH (frame, &profile->screen_frames)
    idle_frames_trim(frame, &waiters[frame->thread].idleness);
  for (ThreadId id = 0; id < profile->threads.count; id++)
    VEC_FREE(&waiters[id].idleness);
}
