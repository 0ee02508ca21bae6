#include "record/count/harvest.h"

#include "record/count/data_harvest.h"
#include "record/count/harvest_blocks.h"
#include "record/count/harvest_calls.h"
#include "record/count/harvest_evidence.h"
#include "record/count/harvest_stacks.h"
#include "record/count/tally_threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void add_string_copies(Harvest *harvest) {
  Counters *counters = harvest->counters;
  const Journal *journal = harvest->journal;
  uint32_t count = counters_check(counters, journal->counts.string_copies, STRING_COPY_LIMIT + 1);
  for (const JournalStringCopy *copy = journal->string_copies; count--; copy++) {
    int64_t bytes = counters_get(counters, copy->slot);
    if (bytes <= 0 || copy->function >= counters->function_count ||
        journal->functions[copy->function].object == OBJECT_GENERATED)
      continue;
    TallyPlace place = {harvest->thread, harvest_function(harvest, copy->function),
                        copy->address - journal->functions[copy->function].bias};
    tally_add_copy(&harvest->recording->tally, place, bytes);
  }
}

static void add_system_calls(Harvest *harvest) {
  Counters *counters = harvest->counters;
  const Journal *journal = harvest->journal;
  uint32_t events = harvest->recording->settings->events;
  uint32_t count = counters_check(counters, journal->counts.system_calls, SYSTEM_CALL_LIMIT + 1);
  for (const JournalSystemCall *call = journal->system_calls; count--; call++) {
    Slot slot = call->slot;
    EACH_EVENT (event, events & SYSTEM_CALL_EVENTS) {
      int64_t cost = counters_get(counters, slot);
      slot += sizeof(uint64_t);
      // A process that is still running may have newer functions.
      if (!cost || call->function >= counters->function_count)
        continue;
      TallyPlace place = {harvest->thread, harvest_function(harvest, call->function),
                          call->address - journal->functions[call->function].bias};
      tally_add_charge(harvest_tally(harvest, place.function), place, events_column(events, event),
                       cost);
    }
  }
}

static ThreadId add_thread(Process *process, const ThreadArea *area, bool is_cut_short,
                           Tally *tally) {
  const char *command = process->journal->command;
  TallyThread thread = {.serial = process->serial,
                        .stretch = process->stretch,
                        .is_split = process->is_split,
                        .process_id = area->process_id,
                        .parent_process_id = area->parent_process_id,
                        .number = area->number,
                        .command = {command, strnlen(command, TEXT_SIZE)},
                        .name = {area->name, strnlen(area->name, THREAD_NAME_SIZE)},
                        .is_guest = (pid_t)area->process_id != process->process_id,
                        .is_repeated = process->has_restarted,
                        .is_cut_short = is_cut_short};
  ThreadId id = tally_thread(tally, &thread);
  const Profile *profile = tally->profile;
  process->is_mixed_in |=
      !thread.is_guest && !profile->parts.items[profile->threads.items[id].part].process_id;
  return id;
}

static void check_result(const Harvest *harvest, bool is_cut_short) {
  const Counters *counters = harvest->counters;
  Recording *recording = harvest->recording;
  // The running total is kept apart from the counters, so each is a check on the other.
  int64_t running_total = (int64_t)counters->area->total + counters->pending;
  bool disagrees = !is_cut_short && counters->area->is_settled && harvest->total != running_total;
  if (!counters->is_damaged && !disagrees)
    return;
  recording->has_failed = true;
  error_set(&recording->failure,
            "the counters of process %u do not add up (%" PRId64 " against %" PRId64
            "): either the program wrote over them, or this is a bug in quern",
            counters->area->process_id, harvest->total, running_total);
}

void harvest_thread(Process *process, const ThreadArea *area, bool is_cut_short,
                    Recording *recording) {
  // It was killed before it began, or had ended by the last dump.
  if (!area->process_id || (area->is_taken && area->state == AREA_FINISHED))
    return;
  ThreadId thread = add_thread(process, area, is_cut_short, &recording->tally);
  if (area->is_taken)
    return;
  Counters counters = counters_read(process->journal, area);
  Harvest harvest = {.process = process,
                     .recording = recording,
                     .journal = process->journal,
                     .counters = &counters,
                     .thread = thread};
  VEC_RESIZE(&process->functions, counters.function_count);

  harvest_weigh_generated_code(&harvest);
  harvest_blocks(&harvest);
  add_system_calls(&harvest);
  add_string_copies(&harvest);
  harvest_calls(&harvest);
  harvest_evidence(&harvest);
  harvest_stacks(&harvest);
  data_harvest_thread(recording, area, harvest.thread);
  check_result(&harvest, is_cut_short);
  recording->tally.needs_balancing |= is_cut_short || !area->is_settled;
  free(harvest.generated_costs);
  counters_free(&counters);
}
