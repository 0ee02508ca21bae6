#include "record/count/harvest_calls.h"

#include "analysis/values.h"
#include "base/memory.h"

static void add_call(Harvest *harvest, const JournalCall *call, const CallCounts *counts) {
  Counters *counters = harvest->counters;
  uint32_t caller = counters_check(counters, call->caller, counters->function_count);
  uint32_t callee = counters_check(counters, call->callee, counters->function_count);
  TallyPlace site = {harvest->thread, harvest_function(harvest, caller),
                     call->site - harvest->journal->functions[caller].bias};
  if (!harvest_keeps_detail(harvest, site.function, counts->inclusive[0]))
    site = harvest_generated_entry(harvest, site.function);
  FunctionId target = harvest_function(harvest, callee);
  tally_add_call(harvest_tally(harvest, function_is_provisional(target) ? target : site.function),
                 site, target, counts);
}

static void add_returned_calls(Harvest *harvest) {
  Counters *counters = harvest->counters;
  AUTO_FREE int64_t *returns = memory_new(counters->call_count, sizeof *returns);
  for (uint32_t id = 1; id < counters->exit_count; id++)
    returns[counters_check(counters, harvest->journal->exits[id].call, counters->call_count)] +=
        counters->exit_counts[id];
  for (uint32_t id = 1; id < counters->call_count; id++) {
    const JournalCall *call = &harvest->journal->calls[id];
    CallCounts counts = {counters_get_with_deferred(counters, call->slot + CALL_COUNT) +
                             returns[id],
                         counters_get(counters, call->slot + CALL_RECURSIVE),
                         {counters_get(counters, call->slot + CALL_INCLUSIVE)}};
    if (!counts.count && !counts.inclusive[0] && !counts.recursive_count &&
        !(harvest->recording->settings->events & SYSTEM_CALL_EVENTS))
      continue;
    for (EventId event = 1; event < harvest->recording->tally.width; event++)
      counts.inclusive[event] =
          counters_get(counters, call->slot + CALL_EVENTS + (event - 1) * sizeof(uint64_t));
    if (counts.count || counts.recursive_count ||
        !values_are_zero(counts.inclusive, harvest->recording->tally.width))
      add_call(harvest, call, &counts);
  }
}

static CallCounts cost_so_far(Harvest *harvest, const OpenCall *open, uint32_t callee) {
  uint32_t events = harvest->recording->settings->events;
  Slot at_entry = harvest->journal->functions[callee].events_at_entry;
  int64_t cost = harvest->total - open->total_at_start;
  CallCounts counts = {.inclusive = {cost > 0 ? cost : 0}};
  EACH_EVENT (event, events)
    counts.inclusive[events_column(events, event)] =
        (int64_t)harvest->counters->area->events[event] -
        counters_get(harvest->counters,
                     at_entry + event_position(events, event) * sizeof(uint64_t));
  return counts;
}

static void close_open_calls(Harvest *harvest) {
  Counters *counters = harvest->counters;
  AUTO_FREE bool *is_open = memory_new(counters->function_count, sizeof *is_open);
  VEC_EACH (open, &counters->open_calls) {
    uint32_t callee = counters_check(counters, open->call->callee, counters->function_count);
    CallCounts counts =
        is_open[callee] ? (CallCounts){.recursive_count = 1} : cost_so_far(harvest, open, callee);
    add_call(harvest, open->call, &counts);
    is_open[callee] = true;
  }
}

void harvest_calls(Harvest *harvest) {
  add_returned_calls(harvest);
  close_open_calls(harvest);
}
