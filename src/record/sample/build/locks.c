#include "record/sample/build/locks.h"

#include "base/memory.h"
#include "base/time_units.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>

enum {
  TELLING_FRAMES = 6,
  FIRST_STEP_NS = 16 * NS_PER_MS,
  ROWS_PER_STEP = 1 << 15,
  WIDEST_STEP_SHIFT = 24,
  MOST_LOCKS = 1 << 16,
  KIND_JOIN = LOCK_KIND_COUNT,
  KIND_IS_GLIBCS = 1 << 8,
};

typedef struct {
  const char *text; // A part of a symbol.
  uint32_t kind;
} Telltale;

static const Telltale TELLTALES[] = {
    {"pthread_mutex_", LOCK_MUTEX | KIND_IS_GLIBCS},
    {"mtx_lock", LOCK_MUTEX | KIND_IS_GLIBCS},
    {"lll_lock_wait", LOCK_MUTEX},
    {"pthread_cond_", LOCK_CONDITION | KIND_IS_GLIBCS},
    {"pthread_rwlock_", LOCK_READ_WRITE | KIND_IS_GLIBCS},
    {"pthread_barrier_", LOCK_BARRIER | KIND_IS_GLIBCS},
    {"sem_wait", LOCK_SEMAPHORE},
    {"sem_timedwait", LOCK_SEMAPHORE},
    {"sem_clockwait", LOCK_SEMAPHORE},
    {"pthread_join", KIND_JOIN},
    {"pthread_clockjoin", KIND_JOIN},
    // Rust's and GLib's.
    {"Condvar", LOCK_CONDITION},
    {"RwLock", LOCK_READ_WRITE},
    {"5Mutex", LOCK_MUTEX},
    {"g_cond_wait", LOCK_CONDITION},
    {"g_mutex_lock", LOCK_MUTEX},
};

static const struct {
  uint32_t size, futex_offset;
} LAYOUTS[LOCK_KIND_COUNT] = {
    [LOCK_OTHER] = {sizeof(uint32_t), 0},
    [LOCK_MUTEX] = {sizeof(pthread_mutex_t), 0},
    [LOCK_READ_WRITE] = {sizeof(pthread_rwlock_t),
                         offsetof(pthread_rwlock_t, __data.__wrphase_futex)},
    [LOCK_CONDITION] = {sizeof(pthread_cond_t), offsetof(pthread_cond_t, __data.__g_signals)},
    [LOCK_SEMAPHORE] = {sizeof(sem_t), 0},
    [LOCK_BARRIER] = {sizeof(pthread_barrier_t), 0},
};

void locks_free(Locks *locks) {
  map_free(&locks->kinds_by_path);
  map_free(&locks->by_address);
  map_free(&locks->latest_rows);
  VEC_FREE(&locks->variables);
}

static uint32_t judge_frames(const Locks *locks, PathId path) {
  for (int depth = 0; depth < TELLING_FRAMES && path; depth++) {
    PathNode node = paths_node(locks->paths, path);
    const char *symbol = symbolizer_symbol(locks->symbolizer, node.location);
    for (size_t i = 0; i < COUNT_OF(TELLTALES); i++)
      if (strstr(symbol, TELLTALES[i].text))
        return TELLTALES[i].kind;
    path = node.parent;
  }
  return LOCK_OTHER;
}

// A critical section of GCC's OpenMP, or one of its locks, waits in a function that has no symbol.
static bool is_openmp_mutex(const Locks *locks, PathId place, const Blockage *blockage) {
  const Profile *profile = locks->paths->profile;
  if (!place || blockage->expected != UINT32_MAX)
    return false;
  FunctionId function = profile->locations.items[paths_node(locks->paths, place).location].function;
  const Object *object = &profile->objects.items[profile->functions.items[function].object];
  return strstr(profile_string(profile, object->path).data, "/libgomp.") != NULL;
}

static uint32_t find_kind(Locks *locks, PathId place, const Blockage *blockage) {
  uint32_t *known = map_slot(&locks->kinds_by_path, (MapKey){.first = place});
  if (*known == MAP_ABSENT)
    *known = judge_frames(locks, place);
  // A condition takes its mutex again, in a function that may have no symbol.
  bool retakes_mutex = *known == (LOCK_CONDITION | KIND_IS_GLIBCS) &&
                       (blockage->operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET;
  bool acts_as_mutex =
      *known == LOCK_OTHER && (blockage->holder || is_openmp_mutex(locks, place, blockage));
  return retakes_mutex || acts_as_mutex ? LOCK_MUTEX : *known;
}

LockId locks_identify(Locks *locks, PartId part, uint32_t process_id, PathId place,
                      Blockage *blockage) {
  uint32_t judged = find_kind(locks, place, blockage), kind = judged & ~KIND_IS_GLIBCS;
  if (kind != LOCK_MUTEX)
    blockage->holder = 0;
  if (kind == KIND_JOIN) {
    blockage->cause = WAIT_CHILD;
    return NO_LOCK;
  }
  // glibc's other locks have two futexes, side by side.
  uint64_t address = blockage->address;
  if (judged & KIND_IS_GLIBCS && kind != LOCK_MUTEX)
    address = address - address % sizeof(uint64_t) - LAYOUTS[kind].futex_offset;
  Profile *profile = locks->paths->profile;
  MapKey key = {map_pack(part, kind), address};
  if (profile->locks.count >= MOST_LOCKS && map_get(&locks->by_address, key) == MAP_ABSENT)
    key.second = address = 0;
  uint32_t *id = map_slot(&locks->by_address, key);
  if (*id == MAP_ABSENT) {
    *id = (LockId)VEC_PUSH(&profile->locks, (Lock){address, part, .kind = kind});
    VariableQuery query = {symbolizer_find_data(locks->symbolizer, process_id, address),
                           .size = LAYOUTS[kind].size};
    VEC_PUSH(&locks->variables, query);
  }
  return *id;
}

// Like waits within a step become one row. The step doubles as the table grows.
void locks_add_wait(Locks *locks, LockWait wait) {
  __auto_type rows = &locks->paths->profile->lock_waits;
  if (wait.lock == NO_LOCK || wait.wait_ns <= 0)
    return;
  uint32_t *id = map_slot(&locks->latest_rows, (MapKey){map_pack(wait.lock, wait.thread),
                                                        map_pack(wait.stack, wait.flags)});
  if (*id != MAP_ABSENT) {
    LockWait *row = &rows->items[*id];
    int64_t start_ns = MIN(row->start_ns, wait.start_ns);
    int64_t end_ns = MAX(row->start_ns + row->duration_ns, wait.start_ns + wait.duration_ns);
    if (end_ns - start_ns <= (int64_t)FIRST_STEP_NS
                                 << MIN(rows->count / ROWS_PER_STEP, WIDEST_STEP_SHIFT)) {
      row->start_ns = start_ns;
      row->duration_ns = end_ns - start_ns;
      row->wait_ns += wait.wait_ns;
      return;
    }
  }
  *id = (uint32_t)VEC_PUSH(rows, wait);
}

static void fit_holders(Profile *profile) {
  AUTO_FREE int64_t *waited = memory_new(profile->locks.count, sizeof *waited);
  AUTO_FREE int64_t *held = memory_new(profile->locks.count, sizeof *held);
  VEC_EACH (row, &profile->lock_waits)
    (row->flags & LOCK_WAIT_IS_OF_HOLDER ? held : waited)[row->lock] += row->wait_ns;
  VEC_EACH (row, &profile->lock_waits)
    if (row->flags & LOCK_WAIT_IS_OF_HOLDER && held[row->lock] > waited[row->lock])
      row->wait_ns = (int64_t)((__int128)row->wait_ns * waited[row->lock] / held[row->lock]);
}

void locks_finish(Locks *locks) {
  Profile *profile = locks->paths->profile;
  AUTO_ARENA Arena arena = {0};
  variables_name(locks->variables.items, locks->variables.count, &arena);
  for (LockId id = 0; id < profile->locks.count; id++) {
    Lock *lock = &profile->locks.items[id];
    const char *kind = lock_kind_name(lock->kind);
    Str name = locks->variables.items[id].name;
    if (!name.size)
      name = lock->address ? str_format(&arena, "%s at 0x%" PRIx64, kind, lock->address)
                           : str_format(&arena, "(any further %s)", kind);
    lock->name = profile_intern(profile, name);
  }
  fit_holders(profile);
}
