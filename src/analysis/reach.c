#include "analysis/reach.h"

#include "analysis/reach_walk.h"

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

bool reach_is_exact_through(const Reach *reach, const Reached *from, const Link *link) {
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
  return reach_is_exact_through(reach, from, link);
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

void reach_spread(Walk *walk) {
  flow_sweep(walk->reach.flow, walk->reach.direction, walk->reach.includes, gather, walk);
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
    (direction == TO_CALLEES ? reach_measure_below : reach_measure_above)(&walk);
  for (size_t i = 0; i < walk.reach.count; i++)
    clamp(&walk, &walk.reach.items[i]);
  return walk.reach;
}
