#include "record/count/harvest_blocks.h"

#include "base/memory.h"

#include <string.h>

enum { LONGEST_BLOCK = UINT8_MAX };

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
  Tally *tally = harvest_tally(harvest, flow->start.function);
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
  Tally *tally = harvest_tally(harvest, flow->start.function);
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
  if (harvest_keeps_detail(harvest, function, cost))
    return false;
  TallyPlace entry = harvest_generated_entry(harvest, function);
  harvest->total += cost;
  tally_add_charge(harvest_tally(harvest, function), entry, 0, cost);
  add_probes(harvest, block, flow, &entry);
  memset(flow->left_after, 0, (flow->most_executed + 1) * sizeof *flow->left_after);
  return true;
}

void harvest_blocks(Harvest *harvest) {
  Counters *counters = harvest->counters;
  const int64_t *counts = counters->exit_counts;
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
    flow.start = (TallyPlace){harvest->thread, harvest_function(harvest, function),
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
        tally_add_jump(harvest_tally(harvest, flow.start.function),
                       place_after(&flow, exit->executed - 1), exit->jump_target - flow.bias,
                       counts[id]);
    }
    TallyPlace site = {flow.start.thread, flow.start.function, block->charged_to - flow.bias};
    add_probes(harvest, block, &flow, block->charged_to ? &site : NULL);
    add_runs(harvest, block, &flow);
  }
}
