#include "record/count/harvest_state.h"

#include "base/memory.h"

FunctionId harvest_function(Harvest *harvest, uint32_t id) {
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

Tally *harvest_tally(const Harvest *harvest, FunctionId function) {
  return function_is_provisional(function) ? &harvest->process->generated.tally
                                           : &harvest->recording->tally;
}

bool harvest_keeps_detail(const Harvest *harvest, FunctionId function, int64_t cost) {
  return !function_is_provisional(function) ||
         generated_keeps_detail(&harvest->process->generated, function, cost,
                                &harvest->recording->generated_budget);
}

TallyPlace harvest_generated_entry(const Harvest *harvest, FunctionId function) {
  return (TallyPlace){harvest->thread, function,
                      generated_get(&harvest->process->generated, function)->entry};
}

void harvest_weigh_generated_code(Harvest *harvest) {
  Counters *counters = harvest->counters;
  const int64_t *counts = counters->exit_counts;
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
