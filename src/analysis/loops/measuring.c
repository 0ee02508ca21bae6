#include "analysis/loops/measuring.h"

#include "analysis/flow.h"

#include <string.h>

typedef struct {
  const ControlFlow *flow;
  const Graph *graph;
  Loop *loops;
  size_t count;
  Loop **by_block;
  int64_t *self, *inclusive; // By loop and event.
} Measurer;

typedef struct {
  Loop *draft;
  uint32_t outer_line;
} Rank;

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left, *b = right;
  if (a->draft->depth != b->draft->depth)
    return a->draft->depth < b->draft->depth ? -1 : 1;
  if (a->outer_line != b->outer_line)
    return a->outer_line < b->outer_line ? -1 : 1;
  if (a->draft->place.line != b->draft->place.line)
    return a->draft->place.line < b->draft->place.line ? -1 : 1;
  return (a->draft->address > b->draft->address) - (a->draft->address < b->draft->address);
}

// Leaves the index of its copy in each draft's `descendant_count`.
static void put_in_order(const Measurer *measurer, const LoopDrafts *drafts) {
  const Profile *profile = measurer->graph->profile;
  AUTO_VEC VEC(Rank) ranks = {0};
  for (size_t i = drafts->count; i--;) {
    Loop *draft = drafts->items[i];
    if (draft->parent)
      ((Loop *)draft->parent)->descendant_count += draft->descendant_count + 1;
    Frame outermost = draft->place;
    while (frame_step_out(profile, &outermost))
      continue;
    VEC_PUSH(&ranks, (Rank){draft, outermost.line});
  }
  VEC_SORT(&ranks, compare_ranks);

  AUTO_VEC VEC(uint32_t) next_child = {0}; // By loop, and lastly for the function.
  VEC_RESIZE(&next_child, drafts->count + 1);
  VEC_EACH (rank, &ranks) {
    Loop *draft = rank->draft;
    size_t parent = draft->parent ? draft->parent->descendant_count : drafts->count;
    uint32_t index = next_child.items[parent];
    next_child.items[parent] += draft->descendant_count + 1;
    next_child.items[index] = index + 1;
    measurer->loops[index] = *draft;
    measurer->loops[index].parent = draft->parent ? &measurer->loops[parent] : NULL;
    draft->descendant_count = index;
  }
}

static Loop *loop_of_step(const Measurer *measurer, uint32_t step) {
  return step == NO_STEP ? NULL : measurer->by_block[measurer->flow->steps.items[step].block];
}

static int64_t *row_of(const Measurer *measurer, int64_t *values, const Loop *loop) {
  return values + (size_t)(loop - measurer->loops) * measurer->graph->width;
}

static void add_self_costs(const Measurer *measurer) {
  const ControlFlow *flow = measurer->flow;
  const bool *apportioned = measurer->graph->view->apportioned_locations;
  for (size_t i = 0; i < flow->costs.count; i++) {
    Loop *loop = loop_of_step(measurer, flow->cost_steps.items[i]);
    if (!loop)
      continue;
    values_add(row_of(measurer, measurer->self, loop), flow->costs.items[i].values,
               measurer->graph->width);
    if (apportioned && apportioned[flow->costs.items[i].location])
      loop->estimates |= ESTIMATE_SELF | ESTIMATE_INCLUSIVE;
  }
}

// Under recursion a call's cost may leave out the deeper calls, or hold the loop's own again.
static bool is_exact_call(const Measurer *measurer, uint32_t row) {
  const Graph *graph = measurer->graph;
  const uint32_t *cycles = graph_index(graph)->links.components;
  FunctionId function = measurer->flow->function;
  bool may_recurse =
      graph->recursive_calls[function] || !(graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE);
  return !graph->call_flags[row] &&
         !(may_recurse && cycles[graph->profile->calls.items[row].callee] == cycles[function]);
}

// `recursions` is by loop, and gets the calls of the function itself.
static void add_calls(const Measurer *measurer, int64_t *recursions) {
  const Graph *graph = measurer->graph;
  const Buckets *rows = &graph_index(graph)->links.edges_from;
  BUCKET_EACH (row, rows, measurer->flow->function) {
    const Call *call = &graph->profile->calls.items[*row];
    Loop *loop = loop_of_step(measurer, control_flow_step(measurer->flow, call->site));
    if (!loop || control_flow_is_jump_to_start(graph, call))
      continue;
    values_add(row_of(measurer, measurer->inclusive, loop), graph_call_values(graph, *row),
               graph->width);
    if (!is_exact_call(measurer, *row))
      loop->estimates |= ESTIMATE_INCLUSIVE;
    if (call->callee == measurer->flow->function)
      recursions[loop - measurer->loops] += call->count;
  }
}

// The calls that a loop makes of its own function bring their share of what that costs elsewhere.
static void settle_inclusive(const Measurer *measurer, size_t index, int64_t recursions) {
  const Graph *graph = measurer->graph;
  FunctionId function = measurer->flow->function;
  int64_t *inclusive = measurer->inclusive + index * graph->width;
  for (EventId event = 0; event < graph->width; event++) {
    if (graph->is_signed[event])
      continue;
    int64_t limit = graph_inclusive(graph, function)[event];
    inclusive[event] = value_min(inclusive[event], limit);
    inclusive[event] += flow_scale(limit - inclusive[event], recursions, graph->calls[function]);
  }
}

static void add_costs(const Measurer *measurer) {
  size_t width = measurer->graph->width;
  AUTO_VEC VEC(int64_t) recursions = {0};
  VEC_RESIZE(&recursions, measurer->count);
  add_self_costs(measurer);
  memcpy(measurer->inclusive, measurer->self, measurer->count * width * sizeof(int64_t));
  add_calls(measurer, recursions.items);
  for (size_t i = measurer->count; i--;) {
    Loop *loop = &measurer->loops[i];
    loop->self = row_of(measurer, measurer->self, loop);
    loop->inclusive = row_of(measurer, measurer->inclusive, loop);
    if (loop->parent) {
      size_t parent = (size_t)(loop->parent - measurer->loops);
      values_add(measurer->inclusive + parent * width, loop->inclusive, width);
      measurer->loops[parent].estimates |= loop->estimates & ESTIMATE_INCLUSIVE;
      recursions.items[parent] += recursions.items[i];
    }
    settle_inclusive(measurer, i, recursions.items[i]);
  }
}

static void add_members(Arena *arena, const Measurer *measurer, Loops *loops) {
  const ControlFlow *flow = measurer->flow;
  bool has_classes = measurer->graph->profile->flags & PROFILE_HAS_ARITHMETIC_CLASSES;
  for (size_t i = 0; i < flow->blocks.count; i++)
    if (measurer->by_block[i])
      loops->member_count += flow->blocks.items[i].last + 1 - flow->blocks.items[i].first;
  LoopMember *member = arena_new(arena, loops->member_count, sizeof *member);
  loops->members = member;
  for (uint32_t i = 0; i < flow->steps.count; i++) {
    const Step *step = &flow->steps.items[i];
    Loop *loop = measurer->by_block[step->block];
    if (!loop)
      continue;
    *member++ = (LoopMember){step->location, loop, step->runs};
    const Location *location = control_flow_location(flow, i);
    uint32_t class =
        has_classes && location->address ? location->instruction_class : INSTRUCTION_UNKNOWN;
    loop->classes[class] = value_sum(loop->classes[class], step->runs);
  }
}

const Loops *measuring_finish(Arena *arena, const ControlFlow *flow, const LoopDrafts *drafts,
                              Loop *const *loops_of_blocks) {
  size_t count = drafts->count, width = flow->graph->width;
  AUTO_VEC VEC(Loop *) by_block = {0};
  VEC_RESIZE(&by_block, flow->blocks.count);
  Measurer measurer = {.flow = flow,
                       .graph = flow->graph,
                       .loops = arena_new(arena, count, sizeof(Loop)),
                       .count = count,
                       .by_block = by_block.items,
                       .self = values_new(arena, count, width),
                       .inclusive = values_new(arena, count, width)};
  put_in_order(&measurer, drafts);
  for (size_t i = 0; i < flow->blocks.count; i++)
    if (loops_of_blocks[i])
      by_block.items[i] = &measurer.loops[loops_of_blocks[i]->descendant_count];
  add_costs(&measurer);
  Loops *loops = arena_new(arena, 1, sizeof *loops);
  *loops = (Loops){.items = measurer.loops, .count = count};
  add_members(arena, &measurer, loops);
  return loops;
}
