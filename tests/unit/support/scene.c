#include "scene.h"

#include "model/validate.h"

#include <glib.h>

enum { SAMPLES, CPU, OFF_CPU, PROCESS_ID = 100, DECIMAL = 10 };

static EventId add_event(Scene *scene, const char *name, const char *unit) {
  EventId event;
  g_assert_true(stack_rows_event(scene->rows, str_from(name), str_from(unit), &event, &(Error){0}));
  return event;
}

Scene scene_new(uint32_t processor_count) {
  Scene scene = {.profile = profile_new()};
  scene.rows = stack_rows_new(scene.profile);
  scene.profile->processor_count = processor_count;
  scene.profile->method = profile_intern(scene.profile, STR("a script at 1000 Hz"));
  add_event(&scene, SAMPLES_EVENT, "samples");
  add_event(&scene, CPU_EVENT, "ns");
  add_event(&scene, OFF_CPU_EVENT, "ns");
  PartId part = stack_rows_part(scene.rows, PROCESS_ID, STR("./app"));
  for (uint64_t key = 0; key < SCENE_THREADS; key++)
    stack_rows_thread(scene.rows, part, key, STR(""));
  ObjectId program = stack_rows_object(scene.rows, STR("/src/app"), STR(""));
  scene.profile->objects.items[program].flags = OBJECT_IS_PROGRAM;
  return scene;
}

static NamedFrame parse_frame(Scene *scene, Str word) {
  const char *colon = memchr(word.data, ':', word.size), *object = STATES_OBJECT;
  NamedFrame frame = {.name = word};
  if (colon) {
    object = "/src/app";
    frame.name.size = (size_t)(colon - word.data);
    frame.file = frame.defined_file = STR("/src/app.c");
    frame.line = (uint32_t)strtoul(colon + 1, NULL, DECIMAL);
  } else if (*word.data == '@') {
    object = "/usr/lib/libc.so.6";
    frame.name = (Str){word.data + 1, word.size - 1};
  }
  frame.object = stack_rows_object(scene->rows, str_from(object), STR(""));
  return frame;
}

static StackPlace parse_stack(Scene *scene, const char *text) {
  StackPlace place = {0};
  while (*text) {
    Str word = {text, *text == '(' ? strlen(text) : strcspn(text, " ")};
    NamedFrame frame = parse_frame(scene, word);
    g_assert_true(stack_rows_push(scene->rows, &place, &frame, &(Error){0}));
    text += word.size + strspn(text + word.size, " ");
  }
  return place;
}

static void add(Scene *scene, ThreadId thread, StackPlace place, EventId event, int64_t value) {
  uint32_t cost = stack_rows_cost(scene->rows, thread, place);
  g_assert_true(stack_rows_add(scene->rows, cost, event, value, &(Error){0}));
}

void scene_spend(Scene *scene, ThreadId thread, const char *stack, int64_t ms) {
  StackPlace place = parse_stack(scene, stack);
  FunctionId innermost = scene->profile->stacks.items[place.stack].function;
  bool is_waiting = profile_wait_cause(scene->profile, innermost) != WAIT_CAUSE_COUNT;
  add(scene, thread, place, is_waiting ? OFF_CPU : CPU, ms * MS);
  if (!profile_is_state(scene->profile, innermost))
    add(scene, thread, place, SAMPLES, ms);
  scene->lived_ms[thread] += ms;
}

void scene_count(Scene *scene, const char *stack, const char *event, int64_t count) {
  add(scene, 0, parse_stack(scene, stack), add_event(scene, event, ""), count);
}

LockId scene_lock(Scene *scene, const char *name, LockKind kind) {
  Lock lock = {.name = profile_intern(scene->profile, str_from(name)), .kind = kind};
  return (LockId)VEC_PUSH(&scene->profile->locks, lock);
}

static void add_lock_wait(Scene *scene, LockWait wait, const char *stack, int64_t ms) {
  StackPlace place = parse_stack(scene, stack);
  wait.wait_ns = wait.duration_ns = ms * MS;
  wait.stack = place.stack;
  wait.location = place.location;
  VEC_PUSH(&scene->profile->lock_waits, wait);
}

void scene_wait(Scene *scene, LockId lock, ThreadId thread, const char *stack, int64_t ms) {
  g_autofree char *whole = g_strconcat(stack, " ", WAIT_CAUSE_NAMES[WAIT_LOCK].data, NULL);
  scene_spend(scene, thread, whole, ms);
  add_lock_wait(scene, (LockWait){.lock = lock, .thread = thread}, whole, ms);
}

void scene_hold(Scene *scene, LockId lock, ThreadId thread, const char *stack, int64_t ms) {
  LockWait wait = {.lock = lock, .thread = thread, .flags = LOCK_WAIT_IS_OF_HOLDER};
  add_lock_wait(scene, wait, stack, ms);
}

Profile *scene_finish(Scene *scene) {
  stack_rows_finish(scene->rows);
  stack_rows_free(scene->rows);
  for (ThreadId thread = 0; thread < SCENE_THREADS; thread++)
    if (scene->lived_ms[thread])
      VEC_PUSH(&scene->profile->spans, (Span){scene->start_ms[thread] * MS,
                                              scene->lived_ms[thread] * MS, thread, SPAN_LIFE, 0});
  Error error;
  if (!profile_validate(scene->profile, &error))
    g_error("%s", error.message);
  return scene->profile;
}
