// A jump that ran far more often than the code around it is in a deeper loop. Going down the file,
// the first line with such a jump is taken for the loop's test, and the loop reaches as far as the
// lines are that busy.
#include "analysis/loops/by_line.h"

// The jumps of one line add up, so a few times as often could be `a && b && c`.
enum { FEWEST_TRIPS = 4 };

typedef struct {
  int64_t runs, taken; // Of its busiest jump.
  uint32_t target;     // A step.
} Test;

typedef struct {
  Loop *loop;
  uint32_t first, last; // Steps.
} LoopSpan;

typedef struct {
  const ControlFlow *flow;
  const Test *tests;    // By step.
  VEC(LoopSpan) open;   // From the outermost.
  VEC(LoopSpan) closed; // Each after those within it.
} Sweep;

// Lines have no address, so their file and number stand in for one.
static uint64_t key_of(const Location *location) {
  return map_pack(location->file, location->line);
}

void by_line_find_steps(ControlFlow *flow, const Graph *graph, FunctionId function, EventId runs) {
  control_flow_find_steps(flow, graph, function, runs, key_of);
  for (uint32_t step = 0; step < flow->steps.count; step++) {
    flow->steps.items[step].block = step;
    VEC_PUSH(&flow->blocks, (Block){.first = step, .last = step});
  }
}

static Test *find_tests(Arena *arena, const ControlFlow *flow, const JumpRows *jumps) {
  AUTO_MAP Map ids = {0};
  Test *sums = arena_new(arena, jumps->count, sizeof *sums);
  Test *tests = arena_new(arena, flow->steps.count, sizeof *tests);
  VEC_EACH (row, jumps) {
    const Jump *jump = *row;
    uint32_t from = control_flow_step(flow, jump->from), to = control_flow_step(flow, jump->to);
    if (from == NO_STEP || to == NO_STEP)
      continue;
    uint32_t *id = map_slot(&ids, (MapKey){map_pack(from, to), jump->executed != 0});
    if (*id == MAP_ABSENT)
      *id = (uint32_t)(row - jumps->items);
    Test *sum = &sums[*id];
    *sum = (Test){value_sum(sum->runs, value_max(jump->executed, jump->taken)),
                  value_sum(sum->taken, jump->taken), to};
    if (sum->runs > tests[from].runs)
      tests[from] = *sum;
  }
  return tests;
}

static bool is_in_same_file(const ControlFlow *flow, uint32_t a, uint32_t b) {
  return control_flow_location(flow, a)->file == control_flow_location(flow, b)->file;
}

static int64_t rounds_around(const Sweep *sweep, size_t depth) {
  const ControlFlow *flow = sweep->flow;
  return value_max(1, depth ? sweep->open.items[depth - 1].loop->iterations
                            : flow->graph->calls[flow->function]);
}

static void close_loops(Sweep *sweep, size_t depth) {
  while (sweep->open.count > depth) {
    LoopSpan span = sweep->open.items[--sweep->open.count];
    span.loop->first_line = control_flow_location(sweep->flow, span.first)->line;
    span.loop->last_line = control_flow_location(sweep->flow, span.last)->line;
    VEC_PUSH(&sweep->closed, span);
  }
}

// A test goes the rare way once for each entry, so the entries tell which loop this one is in.
// Returns false for a jump that only decides something within a round.
static bool find_depth(const Sweep *sweep, const Test *test, int64_t entries, size_t *depth) {
  *depth = sweep->open.count;
  while (*depth && entries && entries <= rounds_around(sweep, *depth - 1) &&
         sweep->open.items[*depth - 1].loop->entries == entries &&
         value_magnitude(test->runs - rounds_around(sweep, *depth)) > (uint64_t)entries + 1)
    --*depth;
  return test->runs / FEWEST_TRIPS >= rounds_around(sweep, *depth);
}

static Loop *open_loop(Arena *arena, Sweep *sweep, uint32_t step, int64_t entries) {
  const ControlFlow *flow = sweep->flow;
  const Test *test = &sweep->tests[step];
  const LoopSpan *outer = sweep->open.count ? &sweep->open.items[sweep->open.count - 1] : NULL;
  const Location *location = control_flow_location(flow, step);
  Loop *loop = arena_new(arena, 1, sizeof *loop);
  *loop = (Loop){.function = flow->function,
                 .parent = outer ? outer->loop : NULL,
                 .depth = (uint32_t)sweep->open.count + 1,
                 .header = flow->steps.items[step].location,
                 .place = frame_innermost(flow->graph->profile, location),
                 .entries = entries ? entries : rounds_around(sweep, sweep->open.count),
                 .iterations = test->runs,
                 .estimates = ESTIMATE_SELF | ESTIMATE_INCLUSIVE};
  bool tests_last =
      test->target < step && is_in_same_file(flow, test->target, step) &&
      test->taken > test->runs / 2 && (!outer || test->target > outer->first) &&
      (!sweep->closed.count || test->target > sweep->closed.items[sweep->closed.count - 1].last);
  VEC_PUSH(&sweep->open, (LoopSpan){loop, tests_last ? test->target : step, step});
  return loop;
}

// A line that ran more instructions than a loop was entered, by far, is taken to be in it.
static void extend_loops(Sweep *sweep, uint32_t step, bool is_new) {
  int64_t cost = sweep->flow->steps.items[step].runs;
  VEC_EACH (span, &sweep->open) {
    const Loop *loop = span->loop;
    bool is_busy =
        cost >= loop->iterations - loop->entries || sweep->tests[span->first].target == step;
    if (is_new || (is_busy && cost / FEWEST_TRIPS > loop->entries))
      span->last = step;
  }
}

void by_line_find_loops(Arena *arena, const ControlFlow *flow, const JumpRows *jumps,
                        LoopDrafts *drafts, Loop **loops_of_blocks) {
  Sweep sweep = {.flow = flow, .tests = find_tests(arena, flow, jumps)};
  for (uint32_t step = 0; step < flow->steps.count; step++) {
    const Test *test = &sweep.tests[step];
    if (step && !is_in_same_file(flow, step - 1, step))
      close_loops(&sweep, 0);
    int64_t entries = value_min(test->taken, test->runs - test->taken);
    size_t depth;
    bool is_new = control_flow_location(flow, step)->line &&
                  find_depth(&sweep, test, entries, &depth) && depth < DEEPEST_LOOP;
    if (is_new) {
      close_loops(&sweep, depth);
      bool is_exit = entries <= rounds_around(&sweep, depth);
      Loop *loop = open_loop(arena, &sweep, step, is_exit ? entries : 0);
      VEC_PUSH(drafts, loop);
    }
    extend_loops(&sweep, step, is_new);
  }
  close_loops(&sweep, 0);
  VEC_EACH (span, &sweep.closed)
    for (uint32_t step = span->first; step <= span->last; step++)
      if (!loops_of_blocks[step])
        loops_of_blocks[step] = span->loop;
  VEC_FREE(&sweep.open);
  VEC_FREE(&sweep.closed);
}
