#include "record/count/harvest.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/counters.h"
#include "record/count/data_harvest.h"
#include "record/count/tally_threads.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_BLOCK = UINT8_MAX };

typedef struct {
  Process *process;
  Recording *recording;
  const Journal *journal;
  Counters *counters;
  int64_t *generated_costs; // For each function; null if none is generated.
  ThreadId thread;
  int64_t total;
} Harvest;

static FunctionId profile_function(Harvest *harvest, uint32_t id) {
  FunctionId *known = &harvest->process->functions.items[id];
  if (*known || !id)
    return *known;
  const JournalFunction *function = &harvest->journal->functions[id];
  Recording *recording = harvest->recording;
  if (function->object == OBJECT_GENERATED && harvest->generated_costs) {
    FunctionId provisional =
        generated_function(&harvest->process->generated, function, harvest->generated_costs[id],
                           &recording->generated_budget);
    // One that is too cheap here may be costly in another thread.
    return provisional == FUNCTION_PROVISIONAL ? provisional : (*known = provisional);
  }
  ObjectId object = objects_row(recording->objects, function->object, &recording->object_ids,
                                recording->tally.profile);
  return *known = tally_function(&recording->tally, object, function->entry - function->bias);
}

static Tally *tally_of(const Harvest *harvest, FunctionId function) {
  return function_is_provisional(function) ? &harvest->process->generated.tally
                                           : &harvest->recording->tally;
}

static bool keeps_detail(const Harvest *harvest, FunctionId function, int64_t cost) {
  return !function_is_provisional(function) ||
         generated_keeps_detail(&harvest->process->generated, function, cost,
                                &harvest->recording->generated_budget);
}

static TallyPlace generated_entry(const Harvest *harvest, FunctionId function) {
  return (TallyPlace){harvest->thread, function,
                      generated_get(&harvest->process->generated, function)->entry};
}

static void weigh_generated_code(Harvest *harvest, const int64_t *counts) {
  Counters *counters = harvest->counters;
  const Journal *journal = harvest->journal;
  uint32_t first = 1;
  while (first < counters->function_count && journal->functions[first].object != OBJECT_GENERATED)
    first++;
  if (first == counters->function_count)
    return;
  harvest->generated_costs = memory_new(counters->function_count, sizeof(int64_t));
  for (uint32_t id = 1; id < counters->exit_count; id++) {
    if (!counts[id])
      continue;
    const JournalExit *exit = &journal->exits[id];
    const JournalBlock *block =
        &journal->blocks[counters_check(counters, exit->block, counters->block_count)];
    uint32_t function = counters_check(counters, block->function, counters->function_count);
    if (journal->functions[function].object == OBJECT_GENERATED) {
      harvest->generated_costs[function] += counts[id] * exit->executed;
      harvest->recording->generated_budget.cost += counts[id] * exit->executed;
    }
  }
}

typedef struct {
  TallyPlace start;
  const uint8_t *instructions;
  uint64_t bias;
  int64_t entries;
  uint32_t most_executed;
  int64_t left_after[LONGEST_BLOCK + 1];
} BlockFlow;

static TallyPlace place_after(const BlockFlow *flow, uint32_t executed) {
  TallyPlace place = flow->start;
  for (uint32_t i = 0; i < executed; i++)
    place.address += flow->instructions[i] & INSTRUCTION_LENGTH_MASK;
  return place;
}

static void add_runs(Harvest *harvest, const JournalBlock *block, BlockFlow *flow) {
  Tally *tally = tally_of(harvest, flow->start.function);
  TallyPlace site = {flow->start.thread, flow->start.function, block->charged_to - flow->bias};
  int64_t remaining = flow->entries;
  for (uint32_t first = 0, end = 0; end <= flow->most_executed; end++) {
    if (!flow->left_after[end])
      continue;
    harvest->total += remaining * (end - first);
    if (remaining && end > first && block->charged_to)
      tally_add_charge(tally, site, 0, remaining * (end - first));
    else if (remaining && end > first)
      tally_add_run(tally, place_after(flow, first), flow->instructions + first, end - first,
                    remaining);
    remaining -= flow->left_after[end];
    flow->left_after[end] = 0;
    first = end;
  }
}

// With a `place`, all is charged there and not to each instruction.
static void add_probes(Harvest *harvest, const JournalBlock *block, const BlockFlow *flow,
                       const TallyPlace *place) {
  Counters *counters = harvest->counters;
  Tally *tally = tally_of(harvest, flow->start.function);
  uint32_t events = harvest->recording->settings->events;
  Slot slot = block->probe_slot;
  TallyPlace own = flow->start;
  int64_t runs = flow->entries - flow->left_after[0];
  uint32_t instruction = 0;
  for (uint32_t id = block->first_probe; id; id = counters_check(counters, id + 1, PROBE_LIMIT)) {
    const JournalProbe *probe = &harvest->journal->probes[id];
    // An instruction that was interrupted may have counted without ever being done.
    if (probe->instruction > flow->most_executed || probe->instruction == PROBES_END)
      return;
    for (; instruction < probe->instruction; runs -= flow->left_after[++instruction])
      own.address += flow->instructions[instruction] & INSTRUCTION_LENGTH_MASK;
    if (probe->each_run)
      tally_add_charge(tally, place ? *place : own,
                       counters_column(counters, events, probe->each_run), runs);
    for (uint32_t i = 0; i < probe_counter_count(probe); i++, slot += sizeof(uint64_t))
      tally_add_charge(tally, place ? *place : own,
                       counters_column(counters, events, probe->counters[i]),
                       counters_get(counters, slot));
  }
}

static bool add_if_cheap(Harvest *harvest, const JournalBlock *block, BlockFlow *flow) {
  FunctionId function = flow->start.function;
  int64_t cost = 0;
  for (uint32_t executed = 0; executed <= flow->most_executed; executed++)
    cost += flow->left_after[executed] * executed;
  if (keeps_detail(harvest, function, cost))
    return false;
  TallyPlace entry = generated_entry(harvest, function);
  harvest->total += cost;
  tally_add_charge(tally_of(harvest, function), entry, 0, cost);
  add_probes(harvest, block, flow, &entry);
  memset(flow->left_after, 0, (flow->most_executed + 1) * sizeof *flow->left_after);
  return true;
}

static void add_blocks(Harvest *harvest, const int64_t *counts) {
  Counters *counters = harvest->counters;
  const Journal *journal = harvest->journal;
  AUTO_FREE uint32_t *first_exit = memory_new(counters->block_count, sizeof *first_exit);
  AUTO_FREE uint32_t *next_exit = memory_new(counters->exit_count, sizeof *next_exit);
  for (uint32_t id = 1; id < counters->exit_count; id++) {
    if (counts[id]) {
      uint32_t block = counters_check(counters, journal->exits[id].block, counters->block_count);
      next_exit[id] = first_exit[block];
      first_exit[block] = id;
    }
  }
  BlockFlow flow = {0};
  for (uint32_t block_id = 1; block_id < counters->block_count; block_id++) {
    if (!first_exit[block_id])
      continue;
    const JournalBlock *block = &journal->blocks[block_id];
    uint32_t function = counters_check(counters, block->function, counters->function_count);
    uint32_t first =
        counters_check(counters, block->first_instruction, INSTRUCTION_LIMIT - LONGEST_BLOCK);
    flow.bias = journal->functions[function].bias;
    flow.start = (TallyPlace){harvest->thread, profile_function(harvest, function),
                              block->address - flow.bias};
    flow.instructions = &journal->instructions[first];
    flow.entries = flow.most_executed = 0;
    for (uint32_t id = first_exit[block_id]; id; id = next_exit[id]) {
      const JournalExit *exit = &journal->exits[id];
      uint32_t executed = exit->executed;
      flow.left_after[executed] += counts[id];
      flow.entries += counts[id];
      flow.most_executed = executed > flow.most_executed ? executed : flow.most_executed;
    }
    if (function_is_provisional(flow.start.function) && add_if_cheap(harvest, block, &flow))
      continue;
    for (uint32_t id = first_exit[block_id]; id; id = next_exit[id]) {
      const JournalExit *exit = &journal->exits[id];
      if (exit->jump_target && exit->executed)
        tally_add_jump(tally_of(harvest, flow.start.function),
                       place_after(&flow, exit->executed - 1), exit->jump_target - flow.bias,
                       counts[id]);
    }
    TallyPlace site = {flow.start.thread, flow.start.function, block->charged_to - flow.bias};
    add_probes(harvest, block, &flow, block->charged_to ? &site : NULL);
    add_runs(harvest, block, &flow);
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
      TallyPlace place = {harvest->thread, profile_function(harvest, call->function),
                          call->address - journal->functions[call->function].bias};
      tally_add_charge(tally_of(harvest, place.function), place, events_column(events, event),
                       cost);
    }
  }
}

static void add_call(Harvest *harvest, const JournalCall *call, const CallCounts *counts) {
  Counters *counters = harvest->counters;
  uint32_t caller = counters_check(counters, call->caller, counters->function_count);
  uint32_t callee = counters_check(counters, call->callee, counters->function_count);
  TallyPlace site = {harvest->thread, profile_function(harvest, caller),
                     call->site - harvest->journal->functions[caller].bias};
  if (!keeps_detail(harvest, site.function, counts->inclusive[0]))
    site = generated_entry(harvest, site.function);
  FunctionId target = profile_function(harvest, callee);
  tally_add_call(tally_of(harvest, function_is_provisional(target) ? target : site.function), site,
                 target, counts);
}

static void add_calls(Harvest *harvest, const int64_t *exit_counts) {
  Counters *counters = harvest->counters;
  AUTO_FREE int64_t *returns = memory_new(counters->call_count, sizeof *returns);
  for (uint32_t id = 1; id < counters->exit_count; id++)
    returns[counters_check(counters, harvest->journal->exits[id].call, counters->call_count)] +=
        exit_counts[id];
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

  weigh_generated_code(&harvest, counters.exit_counts);
  add_blocks(&harvest, counters.exit_counts);
  add_system_calls(&harvest);
  add_calls(&harvest, counters.exit_counts);
  close_open_calls(&harvest);
  data_harvest_thread(recording, area, harvest.thread);
  check_result(&harvest, is_cut_short);
  recording->tally.needs_balancing |= is_cut_short || !area->is_settled;
  free(harvest.generated_costs);
  counters_free(&counters);
}
