#include "record/count/counters.h"

#include "base/memory.h"

int64_t counters_get_with_deferred(Counters *counters, Slot slot) {
  uint32_t deferred = map_get(&counters->deferred, (MapKey){slot, 0});
  return counters_get(counters, slot) + (deferred == MAP_ABSENT ? 0 : deferred);
}

static void read_open_calls(Counters *counters) {
  const ThreadArea *area = counters->area;
  uint64_t used = area->address + AREA_SIZE - area->top;
  const Frame *bottom = (const Frame *)((const char *)area + AREA_SIZE);
  const Frame *top =
      bottom - counters_check(counters, used, AREA_SIZE - AREA_SLOTS_END) / sizeof(Frame);
  counters->top = top;
  counters->bottom = bottom;
  AUTO_MAP Map by_landing = {0};
  for (const Frame *frame = top; frame < bottom; frame++)
    *map_slot(&by_landing, (MapKey){frame->landing, 0}) = 0;
  for (uint32_t id = 1; id < counters->call_count; id++) {
    MapKey key = {counters->journal->calls[id].landing, 0};
    if (key.first && map_get(&by_landing, key) != MAP_ABSENT)
      *map_slot(&by_landing, key) = id;
  }
  for (const Frame *frame = bottom - 1; frame >= top; frame--) {
    uint64_t landing = frame->landing;
    uint32_t id =
        landing & FRAME_NAMES_CALL ? (uint32_t)landing : map_get(&by_landing, (MapKey){landing, 0});
    // A process that is still running may have made newer calls.
    if (!id || id >= counters->call_count)
      continue;
    const JournalCall *call = &counters->journal->calls[id];
    VEC_PUSH(&counters->open_calls,
             (OpenCall){call, frame, (int64_t)frame->total + counters->pending + call->pending});
    counters->pending += call->pending;
    uint32_t *deferred = map_slot(&counters->deferred, (MapKey){call->slot + CALL_COUNT, 0});
    *deferred = (*deferred == MAP_ABSENT ? 0 : *deferred) + call->is_deferred;
  }
}

// Children come after their parents, so one pass backwards settles every uncounted edge.
static void count_exits(Counters *counters) {
  int64_t *counts = counters->exit_counts = memory_new(counters->exit_count, sizeof *counts);
  AUTO_FREE int64_t *unexplained = memory_new(counters->block_count, sizeof *unexplained);
  const JournalExit *exits = counters->journal->exits;
  for (uint32_t id = 1; id < counters->exit_count; id++) {
    counts[id] = exits[id].slot ? counters_get_with_deferred(counters, exits[id].slot) : 0;
    if (counts[id]) {
      unexplained[counters_check(counters, exits[id].block, counters->block_count)] += counts[id];
      unexplained[counters_check(counters, exits[id].to_block, counters->block_count)] -=
          counts[id];
    }
  }
  for (uint32_t id = counters->exit_count - 1; id > 0; id--) {
    if (exits[id].slot)
      continue;
    // A thread that was killed within a block entered it once more than it left.
    int64_t count =
        unexplained[counters_check(counters, exits[id].to_block, counters->block_count)];
    counts[id] = count > 0 ? count : 0;
    unexplained[counters_check(counters, exits[id].block, counters->block_count)] += counts[id];
  }
}

Counters counters_read(const Journal *journal, const ThreadArea *area) {
  const JournalCounts *counts = &journal->counts;
  Counters counters = {.journal = journal, .area = area};
  // In this order, so that a running process's rows refer only to rows that we know.
  counters.exit_count = counters_check(&counters, counts->exits - 1, EXIT_LIMIT) + 1;
  counters.call_count = counters_check(&counters, counts->calls - 1, CALL_LIMIT) + 1;
  counters.block_count = counters_check(&counters, counts->blocks - 1, BLOCK_LIMIT) + 1;
  counters.function_count = counters_check(&counters, counts->functions - 1, FUNCTION_LIMIT) + 1;
  read_open_calls(&counters);
  count_exits(&counters);
  return counters;
}

void counters_free(Counters *counters) {
  free(counters->exit_counts);
  VEC_FREE(&counters->open_calls);
  map_free(&counters->deferred);
}
