// The part of an anchor's cost that is spent in or under each function that it leads to.
#include "analysis/reach_walk.h"

#include <string.h>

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
    if (!item->is_whole && !link->is_idle && !reach_is_exact_through(reach, from, link))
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
  reach_spread(walk);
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

void reach_measure_below(Walk *walk) {
  Reach *reach = &walk->reach;
  const Graph *graph = walk->graph;
  FunctionId anchor = reach->anchor->function;
  find_wholly_below(walk);
  reach_spread(walk);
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
