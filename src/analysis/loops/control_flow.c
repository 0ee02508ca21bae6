#include "analysis/loops/control_flow.h"

#include "analysis/loops/unwinding.h"

enum { LONGEST_INSTRUCTION = 15, TOLERATED_PART = 16 };

static uint32_t step_from(const ControlFlow *flow, uint64_t address) {
  size_t low = 0, high = flow->steps.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (flow->steps.items[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low < flow->steps.count && flow->steps.items[low].address == address ? (uint32_t)low
                                                                              : NO_STEP;
}

uint32_t control_flow_step(const ControlFlow *flow, LocationId id) {
  const Location *location = &flow->graph->profile->locations.items[id];
  if (location->function != flow->function || !flow->steps.count)
    return NO_STEP;
  // A recorder numbers a function's instructions in order.
  LocationId guess = id - flow->steps.items[0].location;
  return guess < flow->steps.count && flow->steps.items[guess].location == id
             ? guess
             : step_from(flow, flow->address_of(location));
}

static int compare_steps(const void *left, const void *right) {
  const Step *a = left, *b = right;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  return (a->location > b->location) - (a->location < b->location);
}

static void merge_steps(ControlFlow *flow) {
  VEC_SORT(&flow->steps, compare_steps);
  Step *steps = flow->steps.items;
  size_t count = 0;
  VEC_EACH (step, &flow->steps)
    if (count && steps[count - 1].address == step->address)
      steps[count - 1].runs = value_sum(steps[count - 1].runs, step->runs);
    else
      steps[count++] = *step;
  flow->steps.count = count;
  for (size_t i = 0; i < flow->costs.count; i++)
    flow->cost_steps.items[i] = control_flow_step(flow, flow->costs.items[i].location);
}

void control_flow_find_steps(ControlFlow *flow, const Graph *graph, FunctionId function,
                             EventId runs, StepAddress *address_of) {
  *flow = (ControlFlow){.graph = graph, .function = function, .address_of = address_of};
  const Location *locations = flow->graph->profile->locations.items;
  function_rows_costs(flow->graph, flow->function, &flow->costs);
  VEC_RESERVE(&flow->steps, flow->costs.count);
  VEC_RESERVE(&flow->cost_steps, flow->costs.count);
  flow->steps.count = flow->cost_steps.count = flow->costs.count;
  bool is_in_order = true;
  for (uint32_t i = 0; i < flow->costs.count; i++) {
    const PlacedCost *cost = &flow->costs.items[i];
    Step *step = &flow->steps.items[i];
    *step = (Step){address_of(&locations[cost->location]), cost->location,
                   .class = locations[cost->location].instruction_class,
                   .runs = value_max(cost->values[runs], 0)};
    flow->cost_steps.items[i] = i;
    is_in_order &= !i || step[-1].address < step->address;
  }
  if (!is_in_order)
    merge_steps(flow);
}

static InstructionClass class_of(const ControlFlow *flow, uint32_t step) {
  return flow->steps.items[step].class;
}

static bool is_jump(InstructionClass class) {
  return class == INSTRUCTION_JUMP || class == INSTRUCTION_CONDITIONAL_JUMP ||
         class == INSTRUCTION_INDIRECT_JUMP;
}

static bool is_call(const ControlFlow *flow, uint32_t step) {
  InstructionClass class = class_of(flow, step);
  return class == INSTRUCTION_CALL || class == INSTRUCTION_INDIRECT_CALL ||
         (class == INSTRUCTION_UNKNOWN && flow->steps.items[step].calls);
}

bool control_flow_is_jump_to_start(const Graph *graph, const Call *call) {
  const Location *site = &graph->profile->locations.items[call->site];
  return call->callee == site->function && is_jump(site->instruction_class) &&
         !(graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE);
}

// Until the blocks are known, edges join steps.
static void add_jump(ControlFlow *flow, uint32_t from, uint32_t to, int64_t taken) {
  Step *steps = flow->steps.items;
  if (from == NO_STEP || taken <= 0)
    return;
  InstructionClass class = class_of(flow, from);
  // Callgrind counts each round of a `rep` instruction, and shows it as a jump.
  if (from == to && !is_jump(class)) {
    steps[from].runs = value_max(steps[from].runs - taken, 0);
    return;
  }
  steps[from].jumps_out = value_sum(steps[from].jumps_out, taken);
  if (to == NO_STEP)
    return;
  steps[to].jumps_in = value_sum(steps[to].jumps_in, taken);
  VEC_PUSH(&flow->edges, (Edge){from, to, taken,
                                class == INSTRUCTION_INDIRECT_JUMP ? EDGE_INDIRECT : EDGE_DIRECT});
}

static void add_calls(ControlFlow *flow) {
  const Profile *profile = flow->graph->profile;
  const Buckets *rows = &graph_index(flow->graph)->links.edges_from;
  BUCKET_EACH (row, rows, flow->function) {
    const Call *call = &profile->calls.items[*row];
    uint32_t site = control_flow_step(flow, call->site);
    if (control_flow_is_jump_to_start(flow->graph, call))
      add_jump(flow, site, step_from(flow, profile->functions.items[flow->function].address),
               call->count);
    else if (site != NO_STEP)
      flow->steps.items[site].calls = value_sum(flow->steps.items[site].calls, call->count);
  }
}

static bool is_entry(const ControlFlow *flow, const Step *step) {
  return step->address == flow->graph->profile->functions.items[flow->function].address;
}

// How often the instruction before may have gone on to this one.
static int64_t offered_to(const ControlFlow *flow, uint32_t index) {
  const Step *step = &flow->steps.items[index];
  if (!index || step->address - step[-1].address > LONGEST_INSTRUCTION || is_entry(flow, step))
    return 0;
  InstructionClass class = class_of(flow, index - 1);
  if (class == INSTRUCTION_JUMP || class == INSTRUCTION_INDIRECT_JUMP ||
      class == INSTRUCTION_RETURN)
    return 0;
  return value_max(value_difference(step[-1].runs, step[-1].jumps_out), 0);
}

// A call is also charged with its stub in the PLT, and with what is hidden or skipped.
static void discount_charges(const ControlFlow *flow, uint32_t index, int64_t offered) {
  Step *step = &flow->steps.items[index];
  InstructionClass class = class_of(flow, index);
  if (!is_call(flow, index) && !(is_jump(class) && step->runs > step->jumps_out))
    return;
  int64_t inflow = value_sum(offered, step->jumps_in);
  if (is_entry(flow, step))
    inflow = value_sum(inflow, flow->graph->calls[flow->function]);
  if (is_call(flow, index) && step->calls)
    step->runs = value_min(step->runs, step->calls);
  if (inflow > 0 && (is_call(flow, index) || step->calls))
    step->runs = value_min(step->runs, inflow);
}

// Where classes are unknown, a `ret` looks like any instruction, but its count gives it away.
static bool is_plausible_fall(const ControlFlow *flow, uint32_t to, int64_t offered,
                              int64_t wanted) {
  return class_of(flow, to - 1) != INSTRUCTION_UNKNOWN || flow->steps.items[to - 1].calls ||
         value_magnitude(offered - wanted) <= (uint64_t)offered / TOLERATED_PART ||
         flow->steps.items[to - 1].jumps_out;
}

// The usual case.
static bool simply_follows(const Step *step) {
  return step->runs == step[-1].runs && !step->jumps_in && !step[-1].jumps_out &&
         step[-1].class == INSTRUCTION_PLAIN &&
         step->address - step[-1].address <= LONGEST_INSTRUCTION;
}

// Adds the edges from block to block that are no jumps.
static void find_blocks(ControlFlow *flow) {
  Step *steps = flow->steps.items;
  for (uint32_t index = 0; index < flow->steps.count; index++) {
    Step *step = &steps[index];
    if (index && simply_follows(step)) {
      step[-1].falls_out = step->runs;
      step->block = step[-1].block;
      flow->blocks.items[step->block].last = index;
      continue;
    }
    int64_t offered = offered_to(flow, index);
    if (step->runs != value_sum(offered, step->jumps_in))
      discount_charges(flow, index, offered);
    int64_t wanted = value_max(value_difference(step->runs, step->jumps_in), 0);
    int64_t falls = value_min(offered, wanted);
    if (falls && offered != wanted && !is_plausible_fall(flow, index, offered, wanted))
      falls = 0;
    if (!falls || step->jumps_in || step[-1].jumps_out || offered != wanted) {
      Block block = {index, .arrivals = wanted - falls, .is_entry = is_entry(flow, step),
                     .follows_call = offered && is_call(flow, index - 1)};
      VEC_PUSH(&flow->blocks, block);
      if (falls)
        VEC_PUSH(&flow->edges, (Edge){index - 1, index, falls, EDGE_DIRECT});
    }
    if (index)
      step[-1].falls_out = falls;
    step->block = (uint32_t)flow->blocks.count - 1;
    flow->blocks.items[step->block].last = index;
  }
  VEC_EACH (block, &flow->blocks)
    if (is_call(flow, block->last))
      block->departures = steps[block->last].runs - steps[block->last].falls_out;
}

// Where classes are unknown, an indirect jump is one that had several targets.
static void guess_indirect_jumps(ControlFlow *flow) {
  AUTO_VEC VEC(uint32_t)
      targets = {0}; // By step: one more than its target, or NO_STEP for several.
  VEC_RESIZE(&targets, flow->steps.count);
  VEC_EACH (edge, &flow->edges) {
    uint32_t *target = &targets.items[edge->from];
    *target = !*target || *target == edge->to + 1 ? edge->to + 1 : NO_STEP;
  }
  VEC_EACH (edge, &flow->edges)
    if (targets.items[edge->from] == NO_STEP)
      edge->kind = EDGE_INDIRECT;
}

static uint64_t true_address(const Location *location) {
  return location->address;
}

void control_flow_find(ControlFlow *flow, const Graph *graph, FunctionId function, EventId runs,
                       const JumpRows *jumps) {
  control_flow_find_steps(flow, graph, function, runs, true_address);
  VEC_RESERVE(&flow->edges, 2 * jumps->count);
  VEC_RESERVE(&flow->blocks, 2 * jumps->count);
  add_calls(flow);
  VEC_EACH (jump, jumps)
    add_jump(flow, control_flow_step(flow, (*jump)->from), control_flow_step(flow, (*jump)->to),
             (*jump)->taken);
  if (flow->steps.count && class_of(flow, 0) == INSTRUCTION_UNKNOWN)
    guess_indirect_jumps(flow);
  find_blocks(flow);
  VEC_EACH (edge, &flow->edges) {
    edge->from = flow->steps.items[edge->from].block;
    edge->to = flow->steps.items[edge->to].block;
  }
  unwinding_add_edges(flow);
}

void control_flow_free(ControlFlow *flow) {
  VEC_FREE(&flow->costs);
  VEC_FREE(&flow->cost_steps);
  VEC_FREE(&flow->steps);
  VEC_FREE(&flow->blocks);
  VEC_FREE(&flow->edges);
}
