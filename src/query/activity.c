#include "query/activity.h"

#include "base/map.h"
#include "base/memory.h"

static int64_t overlap_ns(TimeRange window, const Stretch *stretch) {
  return time_range_meets(window, stretch->time)
             ? time_range_length_ns(time_range_clip(window, stretch->time))
             : 0;
}

typedef struct {
  double time_ns;
  const Stretch *longest;
} StackTime;

static const Stretch *find_usual(Stretches stretches, TimeRange window) {
  AUTO_MAP Map rows = {0};
  StackTime most = {0};
  Stretches near = lanes_near(stretches, window);
  AUTO_FREE StackTime *times = memory_new(near.count, sizeof *times);
  for (size_t i = 0; i < near.count; i++) {
    const Stretch *stretch = &near.items[i];
    if (!stretch->stack || !time_range_meets(window, stretch->time))
      continue;
    uint32_t *row = map_slot(&rows, (MapKey){.first = stretch->stack});
    if (*row == MAP_ABSENT)
      *row = (uint32_t)i;
    StackTime *time = &times[*row];
    time->time_ns += (double)value_max(overlap_ns(window, stretch), 1);
    if (!time->longest || overlap_ns(window, stretch) > overlap_ns(window, time->longest))
      time->longest = stretch;
    if (time->time_ns > most.time_ns)
      most = *time;
  }
  return most.longest;
}

Activity activity_of_row(const LaneRow *row, TimeRange window) {
  Activity activity = {0};
  double length_ns = (double)time_range_length_ns(window);
  for (size_t lane = 0; lane < row->lane_count; lane++) {
    Stretches near = lanes_near(row->lanes[lane].states, window);
    double times_ns[STATE_COUNT] = {0}, sum_ns = 0;
    for (size_t i = 0; i < near.count; i++) {
      double time_ns = (double)overlap_ns(window, &near.items[i]);
      times_ns[near.items[i].state] += time_ns;
      sum_ns += time_ns;
    }
    // Merged samples may overlap, but a thread is only one.
    for (ThreadState state = 0; state < STATE_COUNT; state++)
      activity.threads[state] += times_ns[state] / (sum_ns > length_ns ? sum_ns : length_ns);
  }
  if (row->kind == LANE_ROW_THREAD)
    activity.usual =
        find_usual(row->lanes->places, window) ?: find_usual(row->lanes->states, window);
  return activity;
}
