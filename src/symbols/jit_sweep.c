#include "symbols/jit_sweep.h"

#include "base/memory.h"
#include "base/vec.h"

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

static int compare_addresses(const void *left, const void *right) {
  const uint64_t *a = left, *b = right;
  return (*a > *b) - (*a < *b);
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
  VEC_SORT(&sweep->addresses, compare_addresses);
  size_t distinct = 0;
  VEC_EACH (address, &sweep->addresses)
    if (!distinct || *address != sweep->addresses.items[distinct - 1])
      sweep->addresses.items[distinct++] = *address;
  sweep->addresses.count = distinct;
  sweep->current = memory_new(distinct, sizeof *sweep->current);
  return sweep;
}

static size_t first_from(const JitSweep *sweep, uint64_t address) {
  size_t low = 0;
  for (size_t high = sweep->addresses.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (sweep->addresses.items[middle] < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void answer(const JitSweep *sweep, JitQuery *query) {
  if (!query->range.size)
    query->range = sweep->current[first_from(sweep, query->address)];
}

void jit_sweep_add(JitSweep *sweep, uint64_t time, JitRange range) {
  while (sweep->answered < sweep->waiting.count &&
         sweep->waiting.items[sweep->answered].time < time)
    answer(sweep, sweep->waiting.items[sweep->answered++].query);
  for (size_t at = first_from(sweep, range.start);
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
