// The part of an anchor's cost that arises under each function that leads to it.
#include "analysis/reach_walk.h"

#include <string.h>

// Other tools do not say which calls within a cycle were recursive.
static bool knows_outermost_calls(const Reach *reach) {
  FunctionId anchor = reach->anchor->function;
  return anchor != NO_FUNCTION &&
         (!junction_of(reach, anchor)->is_in_cycle ||
          reach->flow->graph->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE);
}

static void judge_above(const Walk *walk, Reached *item) {
  const Reach *reach = &walk->reach;
  const Anchor *anchor = reach->anchor;
  item->calls -= item->recursive_calls;
  item->recursive_calls = 0;
  // Copies of inlined code may lie within each other.
  if (junction_of(reach, item->function)->is_in_cycle || anchor->hosts.count > 1)
    item->estimates = ESTIMATE_INCLUSIVE;
  VEC_EACH (link, links_back(reach, item->function)) {
    const Reached *from = reach_of(reach, link->other);
    if (!from || link->is_idle)
      continue;
    item->calls = value_sum(item->calls, from->calls);
    item->has_calls &= from->has_calls;
    if (!reach_is_exact_through(reach, from, link))
      item->estimates = ESTIMATE_INCLUSIVE;
  }
  item->has_calls &= !item->estimates && knows_outermost_calls(reach);
}

static void make_whole_above(const Walk *walk, Reached *item) {
  const Anchor *anchor = walk->reach.anchor;
  item->is_whole = true;
  item->estimates = anchor->estimates & ESTIMATE_INCLUSIVE;
  memcpy(item->inclusive, anchor->inclusive, walk->graph->width * sizeof(int64_t));
  item->calls = 0;
  VEC_EACH (link, &anchor->links[TO_CALLERS])
    item->calls += link->is_idle ? 0 : link->calls - link->recursive_calls;
  item->has_calls = knows_outermost_calls(&walk->reach) && !item->estimates;
}

// A function in a cycle is also above the anchor in the loops that folding cuts out, and those are
// taken to hold as large a share of the anchor as the whole cycle does.
static void add_loops_above(const Walk *walk, uint32_t component) {
  const Reach *reach = &walk->reach;
  const Graph *graph = walk->graph;
  for (EventId event = 0; event < graph->width; event++) {
    int64_t part = 0, whole = 0;
    BUCKET_EACH (member, &reach->flow->members, component) {
      const Reached *item = reach_of(reach, *member);
      part = value_max(part, item ? item->inclusive[event] : reach->anchor->inclusive[event]);
      whole = value_max(whole, graph_inclusive(graph, *member)[event]);
    }
    BUCKET_EACH (member, &reach->flow->members, component) {
      const Reached *item = reach_of(reach, *member);
      int64_t looped = value_difference(graph_inclusive(graph, *member)[event],
                                        junction_of(reach, *member)->folded[event]);
      if (item && looped > 0 && !graph->is_signed[event])
        item->inclusive[event] =
            value_min(part, value_sum(item->inclusive[event], flow_scale(looped, part, whole)));
    }
  }
}

static size_t mark_pending(const Reach *reach, Links callers, uint32_t passed, bool *is_pending) {
  size_t count = 0;
  VEC_EACH (link, &callers)
    if (!link->is_idle && reach->includes[link->other] && !is_pending[link->other] &&
        junction_of(reach, link->other)->component >= passed) {
      is_pending[link->other] = true;
      count++;
    }
  return count;
}

// Going up, a function is above all of the anchor if every way that is still open leads to it.
void reach_measure_above(Walk *walk) {
  Reach *reach = &walk->reach;
  const Anchor *anchor = reach->anchor;
  size_t width = walk->graph->width;
  reach_spread(walk);
  bool *is_pending = arena_new(walk->arena, reach->flow->function_count, sizeof *is_pending);
  size_t pending = mark_pending(reach, anchor->links[TO_CALLERS], 0, is_pending);
  bool has_ended = false;
  for (size_t i = 0; i < anchor->hosts.count; i++)
    has_ended |= anchor->holds[anchor->hosts.items[i]] &&
                 !values_are_zero(junction_of(reach, anchor->hosts.items[i])->started, width);

  for (uint32_t component = 0; pending; component++) {
    bool is_cycle = false;
    BUCKET_EACH (member, &reach->flow->members, component) {
      Reached *item = reach_of(reach, *member);
      if (!item)
        continue;
      const Junction *junction = junction_of(reach, *member);
      is_cycle = junction->is_in_cycle;
      judge_above(walk, item);
      if (!is_cycle && pending == 1 && is_pending[*member] && !has_ended)
        make_whole_above(walk, item);
      pending -= is_pending[*member];
      pending += mark_pending(reach, junction->links[TO_CALLERS], component + 1, is_pending);
      has_ended |= !values_are_zero(junction->started, width);
    }
    if (is_cycle)
      add_loops_above(walk, component);
  }
}
