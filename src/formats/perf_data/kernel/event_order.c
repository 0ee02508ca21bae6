#include "formats/perf_data/kernel/event_order.h"

#include "base/memory.h"

static void permute_rows(Values *values, const EventId *sources, size_t width) {
  AUTO_FREE int64_t *old = memory_new(width, sizeof *old);
  for (size_t start = 0; start < values->count; start += width) {
    memcpy(old, values->items + start, width * sizeof *old);
    for (size_t event = 0; event < width; event++)
      values->items[start + event] = old[sources[event]];
  }
}

void event_order_follow_counters(Profile *profile, const Counters *counters) {
  size_t width = profile->events.count;
  AUTO_FREE EventId *sources = memory_new(width, sizeof *sources);
  AUTO_FREE Event *events = memory_new(width, sizeof *events);
  AUTO_FREE bool *is_placed = memory_new(width, sizeof *is_placed);
  size_t placed_count = 1;
  VEC_EACH (counter, &counters->all)
    if (counter->event && !is_placed[counter->event]) {
      is_placed[counter->event] = true;
      sources[placed_count++] = counter->event;
    }
  for (size_t event = 0; event < width; event++)
    events[event] = profile->events.items[sources[event]];
  memcpy(profile->events.items, events, width * sizeof *events);
  permute_rows(&profile->cost_values, sources, width);
  permute_rows(&profile->call_values, sources, width);
  permute_rows(&profile->stack_values, sources, width);
  permute_rows(&profile->sample_values, sources, width);
}
