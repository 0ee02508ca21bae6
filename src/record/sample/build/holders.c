#include "record/sample/build/holders.h"

enum { FRESH_SAMPLE_NS = 64 * NS_PER_MS };

void holders_note(Task *task, uint64_t address, int64_t time_ns, PathId place) {
  HeldSample *slot = task->held_samples;
  for (HeldSample *other = slot; other < task->held_samples + HELD_SAMPLES_KEPT; other++)
    if (slot->address != address && (other->address == address || other->time_ns < slot->time_ns))
      slot = other;
  *slot = (HeldSample){address, time_ns, place};
}

static HeldSample find_held_sample(const Task *waiter, const Task *holder) {
  uint64_t address = waiter->ledger.books->profile->locks.items[waiter->wait.lock].address;
  for (size_t i = 0; i < HELD_SAMPLES_KEPT; i++)
    if (holder->held_samples[i].address == address)
      return holder->held_samples[i];
  return (HeldSample){0};
}

// Its state is SPAN_RUNNING if there was none.
static Pause find_pause(const Task *task, int64_t time_ns) {
  if (task->state_start_ns <= time_ns)
    return (Pause){task->state_start_ns, INT64_MAX, task->state, task->state_path, task->wait.lock};
  for (size_t i = 0; i < MIN(task->pause_count, PAUSES_KEPT); i++)
    if (task->pauses[i].start_ns <= time_ns && time_ns < task->pauses[i].end_ns)
      return task->pauses[i];
  return (Pause){.state = SPAN_RUNNING};
}

// Only the agent's samples are known to be from within the critical section. Another may be taken
// for one if the mutex has not been seen to change hands.
static PathId find_deed(const Task *waiter, const Task *holder, bool is_steady) {
  Books *books = waiter->ledger.books;
  Pause pause = find_pause(holder, waiter->holder_seen_ns);
  bool is_exact = books->settings->route == ROUTE_PERF;
  if (pause.state == SPAN_WAITING && pause.lock != waiter->wait.lock && (is_exact || is_steady))
    return pause.path;
  HeldSample held = find_held_sample(waiter, holder);
  PathId place = held.place;
  bool is_runnable = pause.state == SPAN_RUNNABLE;
  if (is_steady && waiter->holder_seen_ns - held.time_ns > FRESH_SAMPLE_NS &&
      (is_runnable || holder->sample_ns > waiter->state_start_ns))
    place = holder->ledger.last_place;
  return place && is_runnable ? paths_mark(&books->paths, place, WAIT_RUNNABLE) : place;
}

static void add_row(const Task *waiter, const Task *holder, PathId path, int64_t start_ns,
                    int64_t end_ns, int64_t wait_ns) {
  if (path && holder != waiter)
    locks_add_wait(&waiter->ledger.books->locks,
                   (LockWait){start_ns, end_ns - start_ns, wait_ns, waiter->wait.lock,
                              holder->ledger.thread, path, .flags = LOCK_WAIT_IS_OF_HOLDER});
}

static void credit(Task *waiter, const Task *holder, bool is_steady, int64_t until_ns,
                   double stretch) {
  int64_t from_ns = waiter->holder_start_ns;
  if (holder && waiter->wait.lock != NO_LOCK && until_ns > from_ns)
    add_row(waiter, holder, find_deed(waiter, holder, is_steady), from_ns, until_ns,
            (int64_t)((double)(until_ns - from_ns) * stretch));
  waiter->holder_start_ns = MAX(from_ns, until_ns);
}

void holders_follow(Task *waiter, const Task *holder, uint32_t next_holder, int64_t time_ns) {
  credit(waiter, holder, next_holder == waiter->holder, time_ns, 1);
  waiter->holder = next_holder;
  waiter->holder_seen_ns = time_ns;
}

void holders_end(Task *waiter, const Task *holder, int64_t end_ns, double stretch) {
  credit(waiter, holder, true, end_ns, stretch);
}

void holders_credit_instant(const Task *waiter, const Task *holder, int64_t weight_ns) {
  if (holder && waiter->wait.lock != NO_LOCK)
    add_row(waiter, holder, find_held_sample(waiter, holder).place, waiter->look_ns,
            waiter->look_ns, weight_ns);
}
