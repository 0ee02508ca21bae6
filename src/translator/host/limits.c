#include "translator/host/limits.h"

#include "translator/guest/memory.h"
#include "translator/protocol.h"

#include <errno.h>

// The translator's own files, with their static data.
enum { OWN_FILES_SIZE = 16 * MEBIBYTE };

static const int RESOURCES[] = {[MEMORY_PRIVATE] = RLIMIT_DATA, [MEMORY_SHARED] = RLIMIT_AS};

static Limits shown = {{{RLIM_INFINITY, RLIM_INFINITY}, {RLIM_INFINITY, RLIM_INFINITY}}};
static _Atomic uint64_t own_sizes[] = {OWN_FILES_SIZE, OWN_FILES_SIZE};
static uint64_t sizes_at_start[MEMORY_SHARED + 1];

static struct rlimit kernel_limit(MemoryKind kind) {
  struct rlimit limit = {0};
  SYSTEM_CALL(SYS_getrlimit, RESOURCES[kind], WORD(&limit));
  return limit;
}

static bool is_set(MemoryKind kind) {
  return shown.of[kind].rlim_cur != RLIM_INFINITY;
}

static void install(MemoryKind kind, uint64_t extra) {
  struct rlimit limit = kernel_limit(kind);
  if (__builtin_add_overflow(shown.of[kind].rlim_cur, extra, &limit.rlim_cur) ||
      limit.rlim_cur > limit.rlim_max)
    limit.rlim_cur = limit.rlim_max;
  SYSTEM_CALL(SYS_setrlimit, RESOURCES[kind], WORD(&limit));
}

void limits_install(void) {
  for (MemoryKind kind = MEMORY_PRIVATE; kind <= MEMORY_SHARED; kind++)
    if (is_set(kind))
      install(kind, own_sizes[kind]);
}

void limits_expose(void) {
  for (MemoryKind kind = MEMORY_PRIVATE; kind <= MEMORY_SHARED; kind++)
    if (is_set(kind))
      install(kind, 0);
}

void limits_note_memory(MemoryKind kind, int64_t size) {
  for (; kind <= MEMORY_SHARED; kind++)
    own_sizes[kind] += size;
  limits_install();
}

void limits_adopt(const Limits *inherited) {
  shown = *inherited;
  for (MemoryKind kind = MEMORY_PRIVATE; kind <= MEMORY_SHARED; kind++)
    sizes_at_start[kind] = own_sizes[kind];
  limits_install();
}

const Limits *limits_get(void) {
  return &shown;
}

bool limits_fit_translator(void) {
  return kernel_limit(MEMORY_PRIVATE).rlim_cur >= sizes_at_start[MEMORY_PRIVATE] &&
         kernel_limit(MEMORY_SHARED).rlim_cur >= sizes_at_start[MEMORY_SHARED];
}

static int change(MemoryKind kind, struct rlimit old, struct rlimit wanted) {
  if (wanted.rlim_cur > wanted.rlim_max)
    return -EINVAL;
  if (wanted.rlim_max > kernel_limit(kind).rlim_max) {
    int64_t result = SYSTEM_CALL(SYS_setrlimit, RESOURCES[kind], WORD(&wanted));
    if (result < 0)
      return (int)result;
  } else if (wanted.rlim_max > old.rlim_max && SYSTEM_CALL(SYS_geteuid, 0) != 0) {
    return -EPERM;
  }
  shown.of[kind] = wanted;
  install(kind, own_sizes[kind]);
  return 0;
}

int64_t limits_run(const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  bool is_prlimit = call->number == SYS_prlimit64;
  int process = is_prlimit ? (int)arguments[0] : 0;
  int resource = (int)arguments[is_prlimit];
  if ((resource != RLIMIT_AS && resource != RLIMIT_DATA) ||
      (process && process != SYSTEM_CALL(SYS_getpid, 0)))
    return system_call(call);
  MemoryKind kind = resource == RLIMIT_AS ? MEMORY_SHARED : MEMORY_PRIVATE;
  uint64_t wanted_at = is_prlimit ? arguments[2] : call->number == SYS_setrlimit ? arguments[1] : 0;
  uint64_t old_at = is_prlimit ? arguments[3] : call->number == SYS_getrlimit ? arguments[1] : 0;
  struct rlimit wanted;
  if (wanted_at ? !guest_read(&wanted, wanted_at, sizeof wanted) : !old_at && !is_prlimit)
    return -EFAULT;
  system_lock();
  struct rlimit old = is_set(kind) ? shown.of[kind] : kernel_limit(kind);
  int error = wanted_at ? change(kind, old, wanted) : 0;
  system_unlock();
  return !error && old_at && !guest_write(old_at, &old, sizeof old) ? -EFAULT : error;
}
