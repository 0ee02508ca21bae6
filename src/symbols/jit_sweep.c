#include "symbols/jit_sweep.h"

#include "base/memory.h"
#include "base/vec.h"
#include "symbols/by_address.h"

typedef struct {
  uint64_t time;
  JitQuery *query;
} Waiting;

struct JitSweep {
  VEC(Waiting) waiting; // By time.
  size_t answered;
  VEC(uint64_t) addresses; // Sorted and distinct.
  JitRange *current;       // What lies at each.
};

static int compare_times(const void *left, const void *right) {
  const Waiting *a = left, *b = right;
  return (a->time > b->time) - (a->time < b->time);
}

JitSweep *jit_sweep_start(JitQuery *queries, size_t count, bool uses_ticks) {
  JitSweep *sweep = memory_new(1, sizeof *sweep);
  for (size_t i = 0; i < count; i++) {
    JitQuery *query = &queries[i];
    if (query->range.size)
      continue;
    VEC_PUSH(&sweep->waiting, (Waiting){uses_ticks ? query->time_ticks : query->time_ns, query});
    VEC_PUSH(&sweep->addresses, query->address);
  }
  VEC_SORT(&sweep->waiting, compare_times);
  SORT_BY_ADDRESS(&sweep->addresses);
  size_t distinct = 0;
  VEC_EACH (address, &sweep->addresses)
    if (!distinct || *address != sweep->addresses.items[distinct - 1])
      sweep->addresses.items[distinct++] = *address;
  sweep->addresses.count = distinct;
  sweep->current = memory_new(distinct, sizeof *sweep->current);
  return sweep;
}

static void answer(const JitSweep *sweep, JitQuery *query) {
  if (!query->range.size)
    query->range = sweep->current[FIND_BY_ADDRESS(&sweep->addresses, query->address)];
}

void jit_sweep_add(JitSweep *sweep, uint64_t time, JitRange range) {
  while (sweep->answered < sweep->waiting.count &&
         sweep->waiting.items[sweep->answered].time < time)
    answer(sweep, sweep->waiting.items[sweep->answered++].query);
  for (size_t at = FIND_BY_ADDRESS(&sweep->addresses, range.start);
       at < sweep->addresses.count && sweep->addresses.items[at] - range.start < range.size; at++)
    sweep->current[at] = range;
}

void jit_sweep_finish(JitSweep *sweep) {
  VEC_EACH (waiting, &sweep->waiting)
    answer(sweep, waiting->query);
  VEC_FREE(&sweep->waiting);
  VEC_FREE(&sweep->addresses);
  free(sweep->current);
  free(sweep);
}
