#include "model/profile.h"

#define NAME(text)                                                                                 \
  { text, sizeof(text) - 1 }

const Str WAIT_CAUSE_NAMES[WAIT_CAUSE_COUNT] = {
    [WAIT_LOCK] = NAME("(waiting for a lock)"), [WAIT_SLEEP] = NAME("(sleeping)"),
    [WAIT_IO] = NAME("(waiting for I/O)"),      [WAIT_CHILD] = NAME("(waiting for a child)"),
    [WAIT_RUNNABLE] = NAME("(runnable)"),       [WAIT_OTHER] = NAME("(waiting)"),
};

const char *lock_kind_name(uint32_t kind) {
  static const char *const NAMES[LOCK_KIND_COUNT] = {
      [LOCK_OTHER] = "futex",
      [LOCK_MUTEX] = "mutex",
      [LOCK_READ_WRITE] = "read-write lock",
      [LOCK_CONDITION] = "condition",
      [LOCK_SEMAPHORE] = "semaphore",
      [LOCK_BARRIER] = "barrier",
  };
  return NAMES[kind < LOCK_KIND_COUNT ? kind : LOCK_OTHER];
}

bool profile_is_state(const Profile *profile, FunctionId function) {
  const Object *object = &profile->objects.items[profile->functions.items[function].object];
  return str_equal(profile_string(profile, object->path), STR(STATES_OBJECT));
}

WaitCause profile_wait_cause(const Profile *profile, FunctionId function) {
  if (!profile_is_state(profile, function))
    return WAIT_CAUSE_COUNT;
  Str name = profile_string(profile, profile->functions.items[function].name);
  WaitCause cause = 0;
  while (cause < WAIT_CAUSE_COUNT && !str_equal(name, WAIT_CAUSE_NAMES[cause]))
    cause++;
  return cause;
}
