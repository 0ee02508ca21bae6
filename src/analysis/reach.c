#include "analysis/reach.h"

#include <string.h>

typedef struct {
  Reach reach;
  const Graph *graph;
  int64_t *direct; // By place and event: the cost of the function's link to the anchor.
  Arena *arena;
} Walk;

static const Junction *junction_of(const Reach *reach, FunctionId function) {
  return &reach->flow->functions[function];
}

static const Links *links_onward(const Reach *reach, FunctionId function) {
  return &junction_of(reach, function)->links[reach->direction];
}

static const Links *links_back(const Reach *reach, FunctionId function) {
  return &junction_of(reach, function)->links[direction_opposite(reach->direction)];
}

static void include_all(Reach *reach, Links links) {
  VEC_EACH (link, &links)
    if (!link->is_idle && !reach->includes[link->other] && !reach->anchor->holds[link->other]) {
      reach->includes[link->other] = true;
      reach->places[link->other] = (uint32_t)reach->count;
      reach->items[reach->count++] = (Reached){.function = link->other, .has_calls = true};
    }
}

static void find_functions(Walk *walk) {
  Reach *reach = &walk->reach;
  size_t width = walk->graph->width;
  include_all(reach, reach->anchor->links[reach->direction]);
  for (size_t i = 0; i < reach->count; i++)
    include_all(reach, *links_onward(reach, reach->items[i].function));
  int64_t *values = values_new(walk->arena, reach->count, width);
  for (size_t i = 0; i < reach->count; i++)
    reach->items[i].inclusive = values + i * width;

  walk->direct = values_new(walk->arena, reach->count, width);
  VEC_EACH (link, &reach->anchor->links[reach->direction]) {
    Reached *item = reach_of(reach, link->other);
    if (!item)
      continue;
    values_add(walk->direct + reach->places[link->other] * width, link->cost, width);
    item->calls += link->calls;
    item->recursive_calls += link->recursive_calls;
    if (link->flags & CALL_IS_ESTIMATE)
      item->estimates = ESTIMATE_INCLUSIVE;
  }
}

// Whether all the cost that `from` has of the anchor's passes each link, or else all of the link's
// cost is the anchor's: then there is nothing to apportion.
static bool is_certain(const Reach *reach, const Reached *from) {
  const Junction *junction = junction_of(reach, from->function);
  if (reach->direction == TO_CALLEES)
    return from->is_whole;
  return junction->links[TO_CALLERS].count == 1 &&
         values_are_zero(junction->started, reach->flow->graph->width);
}

static int64_t cost_through(const Reach *reach, const Reached *from, const Link *link,
                            EventId event) {
  if (is_certain(reach, from))
    return reach->direction == TO_CALLEES ? link->cost[event] : from->inclusive[event];
  return flow_scale(link->cost[event], from->inclusive[event],
                    graph_inclusive(reach->flow->graph, from->function)[event]);
}

static bool is_exact_through(const Reach *reach, const Reached *from, const Link *link) {
  return is_certain(reach, from) && !(link->flags & CALL_IS_ESTIMATE) &&
         (reach->direction == TO_CALLEES || !(from->estimates & ESTIMATE_INCLUSIVE));
}

bool reach_through(const Reach *reach, const Reached *from, const Link *link, int64_t *cost) {
  const Graph *graph = reach->flow->graph;
  for (EventId event = 0; event < graph->width; event++) {
    cost[event] = cost_through(reach, from, link, event);
    if (!graph->is_signed[event])
      cost[event] = value_min(cost[event], value_min(link->cost[event], from->inclusive[event]));
  }
  return is_exact_through(reach, from, link);
}

static bool gather(void *context, FunctionId function) {
  const Walk *walk = context;
  const Reach *reach = &walk->reach;
  const Graph *graph = walk->graph;
  const Reached *item = reach_of(reach, function);
  bool has_moved = false;
  for (EventId event = 0; event < graph->width; event++) {
    int64_t sum = walk->direct[reach->places[function] * graph->width + event];
    int64_t own = graph_inclusive(graph, function)[event];
    VEC_EACH (link, links_back(reach, function))
      if (reach->includes[link->other] && !link->is_idle)
        sum = value_sum(sum, cost_through(reach, reach_of(reach, link->other), link, event));
    bool is_own = reach->direction == TO_CALLEES && item->is_whole;
    has_moved |= flow_store(&item->inclusive[event],
                            is_own || (!graph->is_signed[event] && sum > own) ? own : sum);
  }
  return has_moved;
}

// Finds the functions that no stack reaches but through the anchor.
static void find_wholly_below(Walk *walk) {
  Reach *reach = &walk->reach;
  AUTO_VEC VEC(FunctionId) shared = {0};
  for (Reached *item = reach->items; item < reach->items + reach->count; item++) {
    item->is_whole =
        values_are_zero(junction_of(reach, item->function)->started, walk->graph->width);
    VEC_EACH (link, links_back(reach, item->function))
      item->is_whole &=
          link->is_idle || reach->includes[link->other] || reach->anchor->holds[link->other];
    if (!item->is_whole)
      VEC_PUSH(&shared, item->function);
  }
  for (size_t i = 0; i < shared.count; i++)
    VEC_EACH (link, links_onward(reach, shared.items[i])) {
      Reached *item = reach_of(reach, link->other);
      if (item && item->is_whole && !link->is_idle) {
        item->is_whole = false;
        VEC_PUSH(&shared, link->other);
      }
    }
}

static void judge_below(const Walk *walk, Reached *item) {
  const Reach *reach = &walk->reach;
  const Junction *junction = junction_of(reach, item->function);
  if (item->is_whole)
    item->estimates = walk->graph->estimates[item->function] & ESTIMATE_INCLUSIVE;
  else if (junction->is_in_cycle)
    item->estimates = ESTIMATE_INCLUSIVE;
  item->has_calls = item->is_whole || !(junction->is_in_cycle || junction->calls_to_itself);
  item->calls += junction->calls_to_itself;
  item->recursive_calls += junction->calls_to_itself;
  VEC_EACH (link, links_back(reach, item->function)) {
    const Reached *from = reach_of(reach, link->other);
    if (!from) {
      item->has_calls &= !link->is_idle || reach->anchor->holds[link->other];
      continue;
    }
    item->calls += link->calls;
    item->recursive_calls += link->recursive_calls;
    item->has_calls &= from->is_whole && from->has_calls;
    if (!item->is_whole && !link->is_idle && !is_exact_through(reach, from, link))
      item->estimates = ESTIMATE_INCLUSIVE;
  }
}

static int64_t self_part(const Walk *walk, const Reached *item, EventId event) {
  int64_t self = graph_self(walk->graph, item->function)[event];
  return item->is_whole ? self
                        : flow_scale(self, item->inclusive[event],
                                     graph_inclusive(walk->graph, item->function)[event]);
}

static int64_t *sum_self_parts(const Walk *walk) {
  const Reach *reach = &walk->reach;
  int64_t *sums = values_new(walk->arena, 1, walk->graph->width);
  for (EventId event = 0; event < walk->graph->width; event++) {
    sums[event] = reach->anchor->self[event];
    for (size_t i = 0; i < reach->count; i++)
      sums[event] = value_sum(sums[event], self_part(walk, &reach->items[i], event));
  }
  return sums;
}

// Calls back to a function above the anchor carry no cost, so some of the anchor's is still to be
// found. It is taken in proportion from the rest of what the cycle does.
static void add_reentries_below(Walk *walk) {
  Reach *reach = &walk->reach;
  size_t width = walk->graph->width, size = reach->count * width * sizeof(int64_t);
  int64_t *most = reach->items[0].inclusive;
  int64_t *least = memcpy(values_new(walk->arena, reach->count, width), most, size);
  const int64_t *least_sums = sum_self_parts(walk);
  BUCKET_EACH (member, &reach->flow->members,
               junction_of(reach, reach->anchor->function)->component)
    if (reach->includes[*member])
      memcpy(walk->direct + reach->places[*member] * width, graph_inclusive(walk->graph, *member),
             width * sizeof(int64_t));
  flow_sweep(reach->flow, TO_CALLEES, reach->includes, gather, walk);
  const int64_t *most_sums = sum_self_parts(walk);

  for (EventId event = 0; event < width; event++) {
    int64_t room = value_difference(most_sums[event], least_sums[event]);
    int64_t missing = value_difference(reach->anchor->inclusive[event], least_sums[event]);
    missing = walk->graph->is_signed[event] ? 0 : value_max(0, value_min(missing, room));
    for (size_t at = event; at < reach->count * width; at += width)
      most[at] =
          value_sum(least[at], flow_scale(value_difference(most[at], least[at]), missing, room));
  }
}

static void measure_below(Walk *walk) {
  Reach *reach = &walk->reach;
  const Graph *graph = walk->graph;
  FunctionId anchor = reach->anchor->function;
  find_wholly_below(walk);
  flow_sweep(reach->flow, TO_CALLEES, reach->includes, gather, walk);
  if (anchor != NO_FUNCTION && junction_of(reach, anchor)->is_in_cycle)
    add_reentries_below(walk);
  for (Reached *item = reach->items; item < reach->items + reach->count; item++) {
    judge_below(walk, item);
    item->self = values_new(walk->arena, 1, graph->width);
    for (EventId event = 0; event < graph->width; event++)
      item->self[event] = self_part(walk, item, event);
    const int64_t *self = graph_self(graph, item->function);
    bool is_leaf =
        !memcmp(self, graph_inclusive(graph, item->function), graph->width * sizeof *self);
    if (!item->is_whole && !values_are_zero(self, graph->width) && (item->estimates || !is_leaf))
      item->estimates |= ESTIMATE_SELF;
    item->estimates |= graph->estimates[item->function] & ESTIMATE_SELF;
  }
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
    if (!is_exact_through(reach, from, link))
      item->estimates = ESTIMATE_INCLUSIVE;
  }
  item->has_calls &= !item->estimates && anchor->function != NO_FUNCTION;
}

static void make_whole_above(const Walk *walk, Reached *item) {
  const Anchor *anchor = walk->reach.anchor;
  item->is_whole = true;
  item->estimates = anchor->estimates & ESTIMATE_INCLUSIVE;
  memcpy(item->inclusive, anchor->inclusive, walk->graph->width * sizeof(int64_t));
  item->calls = 0;
  VEC_EACH (link, &anchor->links[TO_CALLERS])
    item->calls += link->is_idle ? 0 : link->calls - link->recursive_calls;
  item->has_calls = anchor->function != NO_FUNCTION && !item->estimates;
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
static void measure_above(Walk *walk) {
  Reach *reach = &walk->reach;
  const Anchor *anchor = reach->anchor;
  size_t width = walk->graph->width;
  flow_sweep(reach->flow, TO_CALLERS, reach->includes, gather, walk);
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

static void clamp(const Walk *walk, Reached *item) {
  for (EventId event = 0; event < walk->graph->width; event++) {
    int64_t most = value_min(walk->reach.anchor->inclusive[event],
                             graph_inclusive(walk->graph, item->function)[event]);
    if (!walk->graph->is_signed[event] && item->inclusive[event] > most) {
      item->inclusive[event] = most;
      item->estimates |= ESTIMATE_INCLUSIVE;
    }
    if (!walk->graph->is_signed[event] && item->self && item->self[event] > most) {
      item->self[event] = most;
      item->estimates |= ESTIMATE_SELF;
    }
  }
}

Reach reach_find(Arena *arena, const Flow *flow, const Anchor *anchor, Direction direction) {
  size_t count = flow->function_count;
  Walk walk = {.reach = {flow, anchor, direction, arena_new(arena, count, sizeof(Reached)), 0,
                         arena_new(arena, count, sizeof(bool)),
                         arena_new(arena, count, sizeof(uint32_t))},
               .graph = flow->graph,
               .arena = arena};
  find_functions(&walk);
  if (walk.reach.count)
    (direction == TO_CALLEES ? measure_below : measure_above)(&walk);
  for (size_t i = 0; i < walk.reach.count; i++)
    clamp(&walk, &walk.reach.items[i]);
  return walk.reach;
}
