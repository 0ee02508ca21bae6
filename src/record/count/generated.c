#include "record/count/generated.h"

enum { FUNCTIONS_KEPT = 20 * 1000, ENTRIES_KEPT = 500 * 1000, COSTLY_ONE_IN = 10 * 1000 };

Generated generated_new(uint32_t process_id, const Generated *parent) {
  Generated generated = {.tally.is_merging = true,
                         .logs = jit_logs_new(process_id, parent ? &parent->logs : NULL)};
  VEC_RESIZE(&generated.functions, 1);
  return generated;
}

void generated_forget_counts(Generated *generated) {
  size_t width = generated->tally.width;
  tally_free(&generated->tally);
  generated->tally = (Tally){.width = width, .is_merging = true};
  generated->functions.count = 1;
  generated->budgeted_entries = 0;
  map_free(&generated->function_ids);
  VEC_FREE(&generated->stacks);
}

void generated_free(Generated *generated) {
  generated_forget_counts(generated);
  VEC_FREE(&generated->functions);
  jit_logs_free(&generated->logs);
}

// The bar rises with the total, so ever fewer pass it.
static bool is_costly(int64_t cost, const GeneratedBudget *budget) {
  return cost > budget->cost / COSTLY_ONE_IN;
}

FunctionId generated_function(Generated *generated, const JournalFunction *function, int64_t cost,
                              GeneratedBudget *budget) {
  // Only a log with times can tell apart the functions that one address held in turn.
  MapKey key = {function->entry, generated->logs.has_times ? function->first_run_ns : 0};
  uint32_t index = map_get(&generated->function_ids, key);
  if (index != MAP_ABSENT)
    return FUNCTION_PROVISIONAL | index;
  if (budget->functions >= FUNCTIONS_KEPT && !is_costly(cost, budget))
    return FUNCTION_PROVISIONAL;
  budget->functions++;
  index = (uint32_t)VEC_PUSH(&generated->functions, *function);
  *map_slot(&generated->function_ids, key) = index;
  return FUNCTION_PROVISIONAL | index;
}

bool generated_keeps_detail(Generated *generated, FunctionId function, int64_t cost,
                            GeneratedBudget *budget) {
  size_t entries = generated->tally.entries.count + generated->tally.calls.count;
  budget->entries += entries - generated->budgeted_entries;
  generated->budgeted_entries = entries;
  return function != FUNCTION_PROVISIONAL &&
         (budget->entries < ENTRIES_KEPT || is_costly(cost, budget));
}

bool generated_is_over(const GeneratedBudget *budget) {
  return budget->functions >= FUNCTIONS_KEPT || budget->entries >= ENTRIES_KEPT;
}
