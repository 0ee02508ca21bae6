#include "query/listing.h"

#include "analysis/function_rows.h"
#include "base/memory.h"
#include "query/call_rows.h"

#include <assert.h>

enum { LONGEST_IDLE_RUN = 24 };

typedef struct {
  int64_t *self, *inclusive;
} Sums;

typedef struct {
  uint32_t instruction;
  ListedJump jump;
} PlacedJump;

typedef struct {
  Arena *arena;
  const Scope *scope;
  const Graph *graph;
  Map ids; // By function and address.
  VEC(Instruction) instructions;
  VEC(Sums) sums; // Beside `instructions`.
} Lister;

// Returns MAP_ABSENT for a location that is outside the scope or has no address.
static uint32_t instruction_at(Lister *lister, LocationId id) {
  const Graph *graph = lister->graph;
  const Location *location = &graph->profile->locations.items[id];
  Placement placement;
  if (!location->address || !scope_place(lister->scope, location, &placement))
    return MAP_ABSENT;
  uint32_t *slot = map_slot(&lister->ids, (MapKey){location->function, location->address});
  if (*slot == MAP_ABSENT) {
    Sums sums = {values_new(lister->arena, 1, graph->width),
                 values_new(lister->arena, 1, graph->width)};
    VEC_PUSH(&lister->sums, sums);
    Instruction instruction = {
        .function = location->function,
        .address = location->address,
        .ran = true,
        .is_conditional_jump = location->instruction_class == INSTRUCTION_CONDITIONAL_JUMP,
        .own = placement.frame,
        .innermost = frame_innermost(graph->profile, location),
        .self = sums.self,
        .inclusive = sums.inclusive,
    };
    *slot = (uint32_t)VEC_PUSH(&lister->instructions, instruction);
  }
  const bool *apportioned = graph->view->apportioned_locations;
  if (apportioned && apportioned[id])
    lister->instructions.items[*slot].estimates |= ESTIMATE_SELF | ESTIMATE_INCLUSIVE;
  return *slot;
}

static void add_costs(Lister *lister) {
  AUTO_VEC PlacedCosts costs = {0};
  VEC_EACH (host, &lister->scope->hosts)
    function_rows_costs(lister->graph, *host, &costs);
  VEC_EACH (cost, &costs) {
    uint32_t id = instruction_at(lister, cost->location);
    if (id == MAP_ABSENT)
      continue;
    values_add(lister->sums.items[id].self, cost->values, lister->graph->width);
    values_add(lister->sums.items[id].inclusive, cost->values, lister->graph->width);
  }
}

static int compare_calls(const void *left, const void *right) {
  const Row *a = left, *b = right;
  if (a->id != b->id)
    return a->id < b->id ? -1 : 1;
  return (a->calls < b->calls) - (a->calls > b->calls);
}

// Under recursion, the instruction's own inner runs are in its calls' cost as well.
static void add_call_costs(Lister *lister, const Row *call) {
  const Graph *graph = lister->graph;
  Instruction *instruction = &lister->instructions.items[call->id];
  int64_t *inclusive = lister->sums.items[call->id].inclusive;
  values_add(inclusive, call->inclusive, graph->width);
  instruction->estimates |= call->estimates;
  for (EventId event = 0; event < graph->width; event++) {
    int64_t limit = graph_inclusive(graph, instruction->function)[event];
    if (!graph->is_signed[event])
      inclusive[event] = value_min(inclusive[event], limit);
  }
}

static void add_calls(Lister *lister) {
  const Graph *graph = lister->graph;
  const Digraph *links = &graph_index(graph)->links;
  const uint32_t *cycles = links->components;
  CallRows rows = {.graph = graph};
  EACH_ROW_OF (row, &links->edges_from, lister->scope->hosts) {
    const Call *call = &graph->profile->calls.items[*row];
    Row first = row_of_function(graph, call->callee);
    first.id = instruction_at(lister, call->site);
    if (first.id == MAP_ABSENT)
      continue;
    call_rows_add(lister->arena, &rows, (MapKey){first.id, call->callee}, first, *row);
    if (cycles[call->callee] == cycles[call_caller(graph->profile, call)])
      lister->instructions.items[first.id].estimates |= ESTIMATE_INCLUSIVE;
  }
  VEC_SORT(&rows.rows, compare_calls);
  RowList calls = call_rows_finish(lister->arena, &rows, (RowList){0});
  assert(lister->instructions.items || !calls.count);
  for (size_t i = 0; i < calls.count; i++) {
    Row *call = &calls.items[i];
    RowList *list = &lister->instructions.items[call->id].calls;
    if (!list->count++)
      list->items = call;
    add_call_costs(lister, call);
  }
}

static int compare_jumps(const void *left, const void *right) {
  const PlacedJump *a = left, *b = right;
  if (a->instruction != b->instruction)
    return a->instruction < b->instruction ? -1 : 1;
  if (a->jump.taken != b->jump.taken)
    return a->jump.taken > b->jump.taken ? -1 : 1;
  return (a->jump.to > b->jump.to) - (a->jump.to < b->jump.to);
}

// Callgrind leaves out the runs of a jump in contexts where it was never taken, but the count
// of instructions has them all.
static void complete_executions(const Lister *lister, const Instruction *instruction,
                                ListedJump *jump) {
  EventId runs = event_named(lister->graph->profile, STR("Ir"));
  if (jump->executed && runs != NO_EVENT)
    jump->executed = value_max(jump->executed, instruction->self[runs]);
}

static void add_jumps(Lister *lister) {
  const Profile *profile = lister->graph->profile;
  AUTO_MAP Map ids = {0};
  AUTO_VEC VEC(PlacedJump) placed = {0};
  AUTO_VEC JumpRows rows = {0};
  VEC_EACH (host, &lister->scope->hosts)
    function_rows_jumps(lister->graph, *host, &rows);
  VEC_EACH (row, &rows) {
    const Jump *jump = *row;
    uint32_t from = instruction_at(lister, jump->from);
    if (from == MAP_ABSENT)
      continue;
    const Location *to = &profile->locations.items[jump->to];
    uint32_t target = map_get(&lister->ids, (MapKey){to->function, to->address});
    if (target != MAP_ABSENT && jump->taken)
      lister->instructions.items[target].is_jump_target = true;
    uint32_t *id = map_slot(&ids, (MapKey){from, to->address});
    if (*id == MAP_ABSENT)
      *id = (uint32_t)VEC_PUSH(&placed, (PlacedJump){from, {.to = to->address}});
    assert(placed.items);
    placed.items[*id].jump.taken += jump->taken;
    placed.items[*id].jump.executed += jump->executed;
  }
  VEC_SORT(&placed, compare_jumps);
  ListedJump *jumps = arena_new(lister->arena, placed.count, sizeof *jumps);
  for (size_t i = 0; i < placed.count; i++) {
    Instruction *instruction = &lister->instructions.items[placed.items[i].instruction];
    jumps[i] = placed.items[i].jump;
    complete_executions(lister, instruction, &jumps[i]);
    if (!instruction->jump_count++)
      instruction->jumps = &jumps[i];
  }
}

static int compare_instructions(const void *left, const void *right) {
  const Instruction *a = left, *b = right;
  if (a->function != b->function)
    return a->function < b->function ? -1 : 1;
  return (a->address > b->address) - (a->address < b->address);
}

typedef VEC(Instruction) Instructions;

// Appends what lies between the last instruction and `next`, if it is short and meets `next`.
static void fill_gap(Instructions *all, const Instruction *next, const int64_t *zeroes,
                     Decoder *decode, void *context) {
  size_t start = all->count;
  const Instruction *last = &all->items[start - 1];
  if (last->function != next->function || !last->code.size)
    return;
  Instruction idle = {.function = next->function,
                      .address = last->address + last->code.size,
                      .self = zeroes,
                      .inclusive = zeroes};
  while (idle.address < next->address && all->count - start < LONGEST_IDLE_RUN &&
         decode(context, idle.function, idle.address, &idle.code)) {
    VEC_PUSH(all, idle);
    idle.address += idle.code.size;
  }
  if (idle.address != next->address)
    all->count = start;
}

// Appends the function's first instructions, if they are few and lead up to `next`.
static void fill_start(Instructions *all, const Instruction *next, Instruction idle,
                       Decoder *decode, void *context) {
  size_t start = all->count;
  if (!idle.address || idle.address >= next->address ||
      !decode(context, idle.function, idle.address, &idle.code))
    return;
  VEC_PUSH(all, idle);
  fill_gap(all, next, idle.self, decode, context);
  const Instruction *last = &all->items[all->count - 1];
  if (last->address + last->code.size != next->address)
    all->count = start;
}

static bool may_leave(const Decoded *code) {
  static const char *const MNEMONICS[] = {"ret", "jmp", "call", "ud2", "hlt", "int3"};
  for (size_t i = 0; i < COUNT_OF(MNEMONICS); i++)
    if (memmem(code->text.data, code->text.size, MNEMONICS[i], strlen(MNEMONICS[i])))
      return true;
  return code->branch_target;
}

// Appends what must have run after the last instruction, such as the jump that closes its loop.
static void fill_end(Instructions *all, Instruction idle, Decoder *decode, void *context) {
  for (size_t added = 0; added < LONGEST_IDLE_RUN; added++) {
    const Instruction *last = &all->items[all->count - 1];
    idle.address = last->address + last->code.size;
    if (!last->code.size || may_leave(&last->code) ||
        !decode(context, idle.function, idle.address, &idle.code))
      return;
    VEC_PUSH(all, idle);
  }
}

Listing listing_new(Arena *arena, const Scope *scope, Decoder *decode, void *context) {
  Lister lister = {.arena = arena, .scope = scope, .graph = scope->graph};
  add_costs(&lister);
  add_calls(&lister);
  add_jumps(&lister);
  VEC_SORT(&lister.instructions, compare_instructions);

  const int64_t *zeroes = values_new(arena, 1, scope->graph->width);
  AUTO_VEC Instructions all = {0};
  VEC_EACH (instruction, &lister.instructions) {
    FunctionId function = instruction->function;
    Instruction idle = {.function = function,
                        .address = scope->graph->profile->functions.items[function].address,
                        .self = zeroes,
                        .inclusive = zeroes};
    // Samples miss most of what ran, and would leave the ends of a function out.
    bool wants_ends = scope->graph->sampling.exists && scope->functions[function];
    if (wants_ends && (!all.count || all.items[all.count - 1].function != function))
      fill_start(&all, instruction, idle, decode, context);
    // What lies between the pieces of an inlined copy is its host's, and may well have run.
    if (all.count && scope->functions[instruction->function])
      fill_gap(&all, instruction, zeroes, decode, context);
    decode(context, instruction->function, instruction->address, &instruction->code);
    VEC_PUSH(&all, *instruction);
    bool is_last = instruction + 1 == lister.instructions.items + lister.instructions.count;
    if (wants_ends && (is_last || instruction[1].function != function))
      fill_end(&all, idle, decode, context);
  }
  Listing listing = {arena_new(arena, all.count, sizeof(Instruction)), 0};
  VEC_EACH (instruction, &all)
    listing.items[listing.count++] = *instruction;
  map_free(&lister.ids);
  VEC_FREE(&lister.instructions);
  VEC_FREE(&lister.sums);
  return listing;
}
