#include "analysis/loops.h"

#include "analysis/loops/by_line.h"
#include "analysis/loops/forest.h"
#include "analysis/loops/measuring.h"

struct LoopFinder {
  Arena *arena;
  const Graph *graph;
  EventId runs; // The event that counts instructions.
  bool has_flow;
  SourceShapes shapes;
  const Loops **known; // By function.
};

static const Loops NO_LOOPS = {0};

bool loops_are_recorded(const Profile *profile) {
  return profile->flags & PROFILE_HAS_JUMPS && event_named(profile, STR("Ir")) != NO_EVENT;
}

LoopFinder *loop_finder_new(Arena *arena, const Graph *graph) {
  const Profile *profile = graph->profile;
  LoopFinder *finder = arena_new(arena, 1, sizeof *finder);
  *finder = (LoopFinder){.arena = arena,
                         .graph = graph,
                         .runs = event_named(profile, STR("Ir")),
                         .has_flow = loops_are_recorded(profile),
                         .shapes = {.arena = arena, .profile = profile},
                         .known = arena_new(arena, profile->functions.count, sizeof(Loops *))};
  return finder;
}

static bool leads_back(const Profile *profile, const JumpRows *jumps) {
  const Location *locations = profile->locations.items;
  VEC_EACH (jump, jumps)
    if (locations[(*jump)->to].address <= locations[(*jump)->from].address)
      return true;
  return false;
}

static bool jumps_to_start(const Graph *graph, FunctionId function) {
  if (!(graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE))
    BUCKET_EACH (row, &graph_index(graph)->calls_to, function)
      if (control_flow_is_jump_to_start(graph, &graph->profile->calls.items[*row]))
        return true;
  return false;
}

static const Loops *find(LoopFinder *finder, FunctionId function) {
  const Graph *graph = finder->graph;
  AUTO_VEC JumpRows jumps = {0};
  function_rows_jumps(graph, function, &jumps);
  if (!leads_back(graph->profile, &jumps) && !jumps_to_start(graph, function))
    return &NO_LOOPS;

  AUTO_ARENA Arena scratch = {0};
  AUTO_VEC LoopDrafts drafts = {0};
  __attribute__((cleanup(control_flow_free))) ControlFlow flow = {0};
  bool has_addresses =
      !jumps.count || graph->profile->locations.items[jumps.items[0]->from].address;
  if (has_addresses)
    control_flow_find(&flow, graph, function, finder->runs, &jumps);
  else
    by_line_find_steps(&flow, graph, function, finder->runs);
  Loop **loops_of_blocks = arena_new(&scratch, flow.blocks.count, sizeof(Loop *));
  if (has_addresses)
    forest_find(&scratch, &flow, &finder->shapes, &drafts, loops_of_blocks);
  else
    by_line_find_loops(&scratch, &flow, &jumps, &drafts, loops_of_blocks);
  return drafts.count ? measuring_finish(finder->arena, &flow, &drafts, loops_of_blocks)
                      : &NO_LOOPS;
}

const Loops *loops_of(LoopFinder *finder, FunctionId function) {
  if (!finder->known[function])
    finder->known[function] = finder->has_flow ? find(finder, function) : &NO_LOOPS;
  return finder->known[function];
}

const Loop *loop_at(LoopFinder *finder, LocationId id) {
  const Location *locations = finder->graph->profile->locations.items;
  if (locations[id].address)
    return loop_at_address(finder, locations[id].function, locations[id].address);
  const Loops *loops = loops_of(finder, locations[id].function);
  for (size_t i = 0; i < loops->member_count; i++)
    if (loops->members[i].location == id)
      return loops->members[i].loop;
  return NULL;
}

const Loop *loop_at_address(LoopFinder *finder, FunctionId function, uint64_t address) {
  const Location *locations = finder->graph->profile->locations.items;
  const Loops *loops = loops_of(finder, function);
  size_t low = 0, high = loops->member_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    uint64_t found = locations[loops->members[middle].location].address;
    if (found == address)
      return loops->members[middle].loop;
    if (found < address)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}
