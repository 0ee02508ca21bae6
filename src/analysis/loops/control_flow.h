// The ways that control took through one function, with their counts.
//
// A profile has the jumps but not the steps from one instruction to the next. Those follow from
// the counts: what ran and did not jump went on, if the next instruction ran more often than it
// was jumped to.
#pragma once
#include "analysis/function_rows.h"

#define NO_STEP UINT32_MAX

// One instruction.
typedef struct {
  uint64_t address;
  LocationId location;
  uint32_t block;
  InstructionClass class;
  int64_t runs;
  int64_t calls, jumps_in, jumps_out, falls_out;
} Step;

// Instructions that always ran together.
typedef struct {
  uint32_t first, last; // Steps.
  int64_t arrivals;     // By no edge: the function's entry, a landing pad, the start of a region.
  int64_t departures;   // By a last instruction that is a call and did not return.
  bool is_entry;
  bool follows_call; // Then its arrivals are returns, as from `fork` or `setjmp`.
} Block;

typedef enum { EDGE_DIRECT, EDGE_INDIRECT, EDGE_UNWINDING } EdgeKind;

typedef struct {
  uint32_t from, to; // Blocks.
  int64_t count;
  EdgeKind kind;
} Edge;

// What steps are ordered by.
typedef uint64_t StepAddress(const Location *location);

// Start from a zeroed one.
typedef struct {
  const Graph *graph;
  FunctionId function;
  StepAddress *address_of;
  PlacedCosts costs;
  VEC(uint32_t) cost_steps; // Beside `costs`.
  VEC(Step) steps;          // By address.
  VEC(Block) blocks;
  VEC(Edge) edges;
} ControlFlow;

// `runs` is the event that counts instructions.
void control_flow_find(ControlFlow *flow, const Graph *graph, FunctionId function, EventId runs,
                       const JumpRows *jumps);

// The first part of that, which leaves each step with its count of instructions for `runs`.
void control_flow_find_steps(ControlFlow *flow, const Graph *graph, FunctionId function,
                             EventId runs, StepAddress *address_of);

// Callgrind takes a jump to the start of its own function for a call.
bool control_flow_is_jump_to_start(const Graph *graph, const Call *call);

uint32_t control_flow_step(const ControlFlow *flow, LocationId id);

static inline const Location *control_flow_location(const ControlFlow *flow, uint32_t step) {
  return &flow->graph->profile->locations.items[flow->steps.items[step].location];
}

void control_flow_free(ControlFlow *flow);
