// What the parts of a thread's harvest share: its counters, and where a function's costs go.
#pragma once
#include "record/count/counters.h"
#include "record/count/process.h"

typedef struct {
  Process *process;
  Recording *recording;
  const Journal *journal;
  Counters *counters;
  int64_t *generated_costs; // For each function; null if none is generated.
  ThreadId thread;
  int64_t total;
} Harvest;

// Comes first, since the cost of generated code decides how much of its detail is kept.
void harvest_weigh_generated_code(Harvest *harvest);

// The profile's function for the journal's.
FunctionId harvest_function(Harvest *harvest, uint32_t id);
Tally *harvest_tally(const Harvest *harvest, FunctionId function);

// Where it does not, the cost goes to the function's entry.
bool harvest_keeps_detail(const Harvest *harvest, FunctionId function, int64_t cost);
TallyPlace harvest_generated_entry(const Harvest *harvest, FunctionId function);
