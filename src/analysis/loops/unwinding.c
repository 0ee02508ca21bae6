#include "analysis/loops/unwinding.h"

#include "analysis/frames.h"

#include <string.h>

// Matching takes the square of this at worst. Further landing pads stay outside the loops.
enum { MOST_LANDINGS = 256 };

typedef VEC(uint32_t) BlockIds;

typedef struct {
  ControlFlow *flow;
  Buckets edges_from;
  bool *is_reached;
  BlockIds landings, departures; // The latter only once they are reached.
} Matcher;

// `fork`, and a call that was open when a dump began, also return without having been called.
static bool follows_setjmp(const ControlFlow *flow, const Block *block) {
  const Profile *profile = flow->graph->profile;
  BUCKET_EACH (row, &graph_index(flow->graph)->links.edges_from, flow->function) {
    const Call *call = &profile->calls.items[*row];
    Str name = profile_string(profile, profile->functions.items[call->callee].name);
    if (profile->locations.items[call->site].address ==
            flow->steps.items[block->first - 1].address &&
        name.size && memmem(name.data, name.size, "setjmp", strlen("setjmp")))
      return true;
  }
  return false;
}

static bool is_landing(const ControlFlow *flow, const Block *block) {
  if (!block->arrivals || block->is_entry)
    return false;
  if (block->follows_call)
    return follows_setjmp(flow, block);
  return !block->first || !flow->steps.items[block->first - 1].falls_out;
}

// A region may begin anywhere, and end in a call. Only what the entry leads to can have thrown.
static void reach_from(Matcher *matcher, uint32_t start) {
  const ControlFlow *flow = matcher->flow;
  AUTO_VEC BlockIds waiting = {0};
  VEC_PUSH(&waiting, start);
  while (waiting.count) {
    uint32_t block = waiting.items[--waiting.count];
    if (matcher->is_reached[block])
      continue;
    matcher->is_reached[block] = true;
    if (flow->blocks.items[block].departures > 0 && matcher->departures.count < MOST_LANDINGS)
      VEC_PUSH(&matcher->departures, block);
    BUCKET_EACH (edge, &matcher->edges_from, block)
      VEC_PUSH(&waiting, flow->edges.items[*edge].to);
  }
}

static int64_t line_of(const ControlFlow *flow, uint32_t step) {
  return frame_outermost(flow->graph->profile, control_flow_location(flow, step)).line;
}

static uint64_t misfit(const ControlFlow *flow, const Block *departure, const Block *landing) {
  uint64_t distance =
      value_magnitude(line_of(flow, landing->first) - line_of(flow, departure->last));
  return map_pack(departure->departures != landing->arrivals, (uint32_t)distance);
}

// Returns false if no landing has arrivals left.
static bool land(Matcher *matcher, uint32_t from) {
  ControlFlow *flow = matcher->flow;
  Block *blocks = flow->blocks.items, *departure = &blocks[from], *best = NULL;
  VEC_EACH (id, &matcher->landings)
    if (blocks[*id].arrivals &&
        (!best || misfit(flow, departure, &blocks[*id]) < misfit(flow, departure, best)))
      best = &blocks[*id];
  if (!best)
    return false;
  Edge edge = {from, (uint32_t)(best - blocks), value_min(departure->departures, best->arrivals),
               EDGE_UNWINDING};
  departure->departures -= edge.count;
  best->arrivals -= edge.count;
  VEC_PUSH(&flow->edges, edge);
  reach_from(matcher, edge.to);
  return true;
}

// A call of `exit` must not take a landing from the call that threw, so the most frequent go first.
static void match(Matcher *matcher) {
  const Block *blocks = matcher->flow->blocks.items;
  for (size_t done = 0; done < matcher->departures.count; done++) {
    uint32_t *ids = matcher->departures.items;
    size_t best = done;
    for (size_t i = done + 1; i < matcher->departures.count; i++)
      if (blocks[ids[i]].departures > blocks[ids[best]].departures)
        best = i;
    uint32_t from = ids[best];
    ids[best] = ids[done];
    while (blocks[from].departures > 0)
      if (!land(matcher, from))
        return;
  }
}

void unwinding_add_edges(ControlFlow *flow) {
  Matcher matcher = {.flow = flow};
  uint32_t entry = BUCKET_NONE;
  bool has_departures = false;
  for (uint32_t id = 0; id < flow->blocks.count; id++) {
    has_departures |= flow->blocks.items[id].departures > 0;
    entry = flow->blocks.items[id].is_entry ? id : entry;
  }
  if (!has_departures || entry == BUCKET_NONE)
    return;
  for (uint32_t id = 0; id < flow->blocks.count && matcher.landings.count < MOST_LANDINGS; id++)
    if (is_landing(flow, &flow->blocks.items[id]))
      VEC_PUSH(&matcher.landings, id);
  if (!matcher.landings.count)
    return;

  AUTO_ARENA Arena arena = {0};
  uint32_t *sources = arena_new(&arena, flow->edges.count, sizeof *sources);
  for (size_t i = 0; i < flow->edges.count; i++)
    sources[i] = flow->edges.items[i].from;
  matcher.edges_from = buckets_new(&arena, sources, flow->edges.count, flow->blocks.count);
  matcher.is_reached = arena_new(&arena, flow->blocks.count, sizeof(bool));
  reach_from(&matcher, entry);
  match(&matcher);
  VEC_FREE(&matcher.landings);
  VEC_FREE(&matcher.departures);
}
