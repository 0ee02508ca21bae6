#include "record/count/harvest.h"

#include "base/memory.h"
#include "record/count/tally_threads.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_BLOCK = UINT8_MAX };

typedef struct {
  const JournalCall *call;
  int64_t total_at_start;
} OpenCall;

typedef struct {
  Process *process;
  Recording *recording;
  const Journal *journal;
  const ThreadArea *area;
  // The program could scribble on the journal, so every id is checked against these.
  uint32_t function_count, call_count, block_count, exit_count;
  bool is_damaged;
  VEC(OpenCall) open_calls; // Outermost first.
  Map deferred;             // How many open frames each slot has yet to count.
  int64_t *generated_costs; // For each function; null if none is generated.
  ThreadId thread;
  int64_t total;
  int64_t pending; // What the open calls have yet to add to the running total.
} Harvest;

static uint32_t checked(Harvest *harvest, uint64_t id, uint64_t count) {
  harvest->is_damaged |= id >= count;
  return id < count ? (uint32_t)id : 0;
}

static int64_t counter(Harvest *harvest, Slot slot) {
  const int64_t *words = (const int64_t *)harvest->area;
  return words[checked(harvest, slot, AREA_SLOTS_END) / sizeof *words];
}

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
  ObjectId object = objects_row(recording->objects, function->object, recording->tally.profile);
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

static int64_t count_with_deferred(Harvest *harvest, Slot slot) {
  uint32_t deferred = map_get(&harvest->deferred, (MapKey){slot, 0});
  return counter(harvest, slot) + (deferred == MAP_ABSENT ? 0 : deferred);
}

static void read_open_calls(Harvest *harvest) {
  const ThreadArea *area = harvest->area;
  uint64_t used = area->address + AREA_SIZE - area->top;
  const Frame *bottom = (const Frame *)((const char *)area + AREA_SIZE);
  const Frame *top = bottom - checked(harvest, used, AREA_SIZE - AREA_SLOTS_END) / sizeof(Frame);
  AUTO_MAP Map by_landing = {0};
  for (const Frame *frame = top; frame < bottom; frame++)
    *map_slot(&by_landing, (MapKey){frame->landing, 0}) = (uint32_t)0;
  for (uint32_t id = 1; id < harvest->call_count; id++) {
    MapKey key = {harvest->journal->calls[id].landing, 0};
    if (key.first && map_get(&by_landing, key) != MAP_ABSENT)
      *map_slot(&by_landing, key) = id;
  }
  for (const Frame *frame = bottom - 1; frame >= top; frame--) {
    uint64_t landing = frame->landing;
    uint32_t id =
        landing & FRAME_NAMES_CALL ? (uint32_t)landing : map_get(&by_landing, (MapKey){landing, 0});
    // A process that is still running may have made newer calls.
    if (!id || id >= harvest->call_count)
      continue;
    const JournalCall *call = &harvest->journal->calls[id];
    VEC_PUSH(&harvest->open_calls,
             (OpenCall){call, (int64_t)frame->total + harvest->pending + call->pending});
    harvest->pending += call->pending;
    uint32_t *deferred = map_slot(&harvest->deferred, (MapKey){call->slot + CALL_COUNT, 0});
    *deferred = (*deferred == MAP_ABSENT ? 0 : *deferred) + call->is_deferred;
  }
}

// Children come after their parents, so one pass backwards settles every uncounted edge.
static void count_exits(Harvest *harvest, int64_t *counts) {
  AUTO_FREE int64_t *unexplained = memory_new(harvest->block_count, sizeof *unexplained);
  const JournalExit *exits = harvest->journal->exits;
  for (uint32_t id = 1; id < harvest->exit_count; id++) {
    counts[id] = exits[id].slot ? count_with_deferred(harvest, exits[id].slot) : 0;
    if (counts[id]) {
      unexplained[checked(harvest, exits[id].block, harvest->block_count)] += counts[id];
      unexplained[checked(harvest, exits[id].to_block, harvest->block_count)] -= counts[id];
    }
  }
  for (uint32_t id = harvest->exit_count - 1; id > 0; id--) {
    if (exits[id].slot)
      continue;
    // A thread that was killed within a block entered it once more than it left.
    int64_t count = unexplained[checked(harvest, exits[id].to_block, harvest->block_count)];
    counts[id] = count > 0 ? count : 0;
    unexplained[checked(harvest, exits[id].block, harvest->block_count)] += counts[id];
  }
}

static void weigh_generated_code(Harvest *harvest, const int64_t *counts) {
  const Journal *journal = harvest->journal;
  uint32_t first = 1;
  while (first < harvest->function_count && journal->functions[first].object != OBJECT_GENERATED)
    first++;
  if (first == harvest->function_count)
    return;
  harvest->generated_costs = memory_new(harvest->function_count, sizeof(int64_t));
  for (uint32_t id = 1; id < harvest->exit_count; id++) {
    if (!counts[id])
      continue;
    const JournalExit *exit = &journal->exits[id];
    const JournalBlock *block =
        &journal->blocks[checked(harvest, exit->block, harvest->block_count)];
    uint32_t function = checked(harvest, block->function, harvest->function_count);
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
      tally_add_charge(tally, site, remaining * (end - first));
    else if (remaining && end > first)
      tally_add_run(tally, place_after(flow, first), flow->instructions + first, end - first,
                    remaining);
    remaining -= flow->left_after[end];
    flow->left_after[end] = 0;
    first = end;
  }
}

static bool add_if_cheap(Harvest *harvest, FunctionId function, int64_t cost) {
  if (keeps_detail(harvest, function, cost))
    return false;
  harvest->total += cost;
  tally_add_charge(tally_of(harvest, function), generated_entry(harvest, function), cost);
  return true;
}

static void add_blocks(Harvest *harvest, const int64_t *counts) {
  const Journal *journal = harvest->journal;
  AUTO_FREE uint32_t *first_exit = memory_new(harvest->block_count, sizeof *first_exit);
  AUTO_FREE uint32_t *next_exit = memory_new(harvest->exit_count, sizeof *next_exit);
  for (uint32_t id = 1; id < harvest->exit_count; id++) {
    if (counts[id]) {
      uint32_t block = checked(harvest, journal->exits[id].block, harvest->block_count);
      next_exit[id] = first_exit[block];
      first_exit[block] = id;
    }
  }
  BlockFlow flow = {0};
  for (uint32_t block_id = 1; block_id < harvest->block_count; block_id++) {
    if (!first_exit[block_id])
      continue;
    const JournalBlock *block = &journal->blocks[block_id];
    uint32_t function = checked(harvest, block->function, harvest->function_count);
    uint32_t first = checked(harvest, block->first_instruction, INSTRUCTION_LIMIT - LONGEST_BLOCK);
    flow.bias = journal->functions[function].bias;
    flow.start = (TallyPlace){harvest->thread, profile_function(harvest, function),
                              block->address - flow.bias};
    if (function_is_provisional(flow.start.function)) {
      int64_t cost = 0;
      for (uint32_t id = first_exit[block_id]; id; id = next_exit[id])
        cost += counts[id] * journal->exits[id].executed;
      if (add_if_cheap(harvest, flow.start.function, cost))
        continue;
    }
    flow.instructions = &journal->instructions[first];
    flow.entries = flow.most_executed = 0;
    for (uint32_t id = first_exit[block_id]; id; id = next_exit[id]) {
      const JournalExit *exit = &journal->exits[id];
      uint32_t executed = exit->executed;
      flow.left_after[executed] += counts[id];
      flow.entries += counts[id];
      flow.most_executed = executed > flow.most_executed ? executed : flow.most_executed;
      if (exit->jump_target && executed)
        tally_add_jump(tally_of(harvest, flow.start.function), place_after(&flow, executed - 1),
                       exit->jump_target - flow.bias, counts[id]);
    }
    add_runs(harvest, block, &flow);
  }
}

static void add_call(Harvest *harvest, const JournalCall *call, CallCounts counts) {
  uint32_t caller = checked(harvest, call->caller, harvest->function_count);
  uint32_t callee = checked(harvest, call->callee, harvest->function_count);
  TallyPlace site = {harvest->thread, profile_function(harvest, caller),
                     call->site - harvest->journal->functions[caller].bias};
  if (!keeps_detail(harvest, site.function, counts.inclusive))
    site = generated_entry(harvest, site.function);
  FunctionId target = profile_function(harvest, callee);
  tally_add_call(tally_of(harvest, function_is_provisional(target) ? target : site.function), site,
                 target, counts);
}

static void add_calls(Harvest *harvest, const int64_t *exit_counts) {
  AUTO_FREE int64_t *returns = memory_new(harvest->call_count, sizeof *returns);
  for (uint32_t id = 1; id < harvest->exit_count; id++)
    returns[checked(harvest, harvest->journal->exits[id].call, harvest->call_count)] +=
        exit_counts[id];
  for (uint32_t id = 1; id < harvest->call_count; id++) {
    const JournalCall *call = &harvest->journal->calls[id];
    CallCounts counts = {count_with_deferred(harvest, call->slot + CALL_COUNT) + returns[id],
                         counter(harvest, call->slot + CALL_RECURSIVE),
                         counter(harvest, call->slot + CALL_INCLUSIVE)};
    if (counts.count || counts.inclusive)
      add_call(harvest, call, counts);
  }
}

static void close_open_calls(Harvest *harvest) {
  AUTO_FREE bool *is_open = memory_new(harvest->function_count, sizeof *is_open);
  VEC_EACH (open, &harvest->open_calls) {
    bool *is_recursive = &is_open[checked(harvest, open->call->callee, harvest->function_count)];
    int64_t cost = harvest->total - open->total_at_start;
    add_call(harvest, open->call,
             *is_recursive ? (CallCounts){.recursive_count = 1}
                           : (CallCounts){.inclusive = cost > 0 ? cost : 0});
    *is_recursive = true;
  }
}

static ThreadId add_thread(const Harvest *harvest, bool is_cut_short) {
  const ThreadArea *area = harvest->area;
  const char *command = harvest->journal->command;
  TallyThread thread = {.serial = harvest->process->serial,
                        .process_id = area->process_id,
                        .parent_process_id = area->parent_process_id,
                        .number = area->number,
                        .command = {command, strnlen(command, TEXT_SIZE)},
                        .name = {area->name, strnlen(area->name, THREAD_NAME_SIZE)},
                        .is_guest = (pid_t)area->process_id != harvest->process->process_id,
                        .is_repeated = harvest->process->has_restarted,
                        .is_cut_short = is_cut_short};
  return tally_thread(&harvest->recording->tally, &thread);
}

static void check_result(const Harvest *harvest, bool is_cut_short) {
  Recording *recording = harvest->recording;
  // The running total is kept apart from the counters, so each is a check on the other.
  int64_t running_total = (int64_t)harvest->area->total + harvest->pending;
  bool disagrees = !is_cut_short && harvest->area->is_settled && harvest->total != running_total;
  if (!harvest->is_damaged && !disagrees)
    return;
  recording->has_failed = true;
  error_set(&recording->failure,
            "the counters of process %u do not add up (%" PRId64 " against %" PRId64
            "): either the program wrote over them, or this is a bug in quern",
            harvest->area->process_id, harvest->total, running_total);
}

void harvest_thread(Process *process, const ThreadArea *area, bool is_cut_short,
                    Recording *recording) {
  // It was killed before it began.
  if (!area->process_id)
    return;
  const JournalCounts *counts = &process->journal->counts;
  Harvest harvest = {
      .process = process, .recording = recording, .journal = process->journal, .area = area};
  // In this order, so that a running process's rows refer only to rows that we know.
  harvest.exit_count = checked(&harvest, counts->exits - 1, EXIT_LIMIT) + 1;
  harvest.call_count = checked(&harvest, counts->calls - 1, CALL_LIMIT) + 1;
  harvest.block_count = checked(&harvest, counts->blocks - 1, BLOCK_LIMIT) + 1;
  harvest.function_count = checked(&harvest, counts->functions - 1, FUNCTION_LIMIT) + 1;
  VEC_RESIZE(&process->functions, harvest.function_count);
  harvest.thread = add_thread(&harvest, is_cut_short);

  AUTO_FREE int64_t *exit_counts = memory_new(harvest.exit_count, sizeof *exit_counts);
  read_open_calls(&harvest);
  count_exits(&harvest, exit_counts);
  weigh_generated_code(&harvest, exit_counts);
  add_blocks(&harvest, exit_counts);
  add_calls(&harvest, exit_counts);
  close_open_calls(&harvest);
  check_result(&harvest, is_cut_short);
  recording->tally.needs_balancing |= is_cut_short || !area->is_settled;
  free(harvest.generated_costs);
  VEC_FREE(&harvest.open_calls);
  map_free(&harvest.deferred);
}
