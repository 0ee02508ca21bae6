#include "analysis/neighbourhood.h"

#include <string.h>

// A link from a node to a function that might be drawn next.
typedef struct {
  uint64_t function_size, link_size;
  const Link *link;
  uint32_t from;
  Direction side;
} Offer;

typedef struct {
  Arrow arrow;
  uint64_t size;
} CrossArrow;

typedef struct {
  Neighbourhood found;
  const Flow *flow;
  const Anchor *anchor;
  const NeighbourhoodRequest *request;
  Reach reaches[DIRECTION_COUNT];
  uint8_t *sides;  // By function: a bit for each direction in which it is within the limits.
  uint32_t *nodes; // By function: its index, or 0.
  VEC(Offer) offers;
  int64_t *passing; // Scratch, by event.
  Arena *arena;
} Finder;

static uint64_t size_of(const Finder *finder, const int64_t *cost) {
  return value_magnitude(measure_value(finder->request->measure, cost));
}

static bool is_at_least(const Finder *finder, uint64_t size, double share) {
  return (double)size >= share * (double)size_of(finder, finder->anchor->inclusive);
}

static const Links *links_of(const Finder *finder, const Reached *reached, Direction direction) {
  return reached ? &finder->flow->functions[reached->function].links[direction]
                 : &finder->anchor->links[direction];
}

static void find_within_limits(Finder *finder, Direction side) {
  AUTO_VEC VEC(const Reached *) queue = {0};
  VEC_PUSH(&queue, NULL);
  size_t next = 0;
  for (size_t depth = 0; depth < finder->request->depths[side] && next < queue.count; depth++)
    for (size_t end = queue.count; next < end; next++) {
      Links links = *links_of(finder, queue.items[next], side);
      VEC_EACH (link, &links) {
        const Reached *reached = reach_of(&finder->reaches[side], link->other);
        if (!reached || finder->sides[link->other] & 1 << side ||
            !is_at_least(finder, size_of(finder, reached->inclusive), finder->request->least_node))
          continue;
        finder->found.nodes_left_out += !finder->sides[link->other];
        finder->sides[link->other] |= 1 << side;
        VEC_PUSH(&queue, reached);
      }
    }
}

// Leaves the cost in `passing`, and returns whether it is exact.
static bool measure_link(const Finder *finder, uint32_t from, Direction side, const Link *link) {
  if (from)
    return reach_through(&finder->reaches[side], finder->found.nodes[from].reached, link,
                         finder->passing);
  memcpy(finder->passing, link->cost, finder->flow->graph->width * sizeof(int64_t));
  return !(link->flags & CALL_IS_ESTIMATE);
}

static Arrow arrow_of(const Finder *finder, uint32_t from, Direction side, const Link *link) {
  size_t width = finder->flow->graph->width;
  uint32_t to = finder->nodes[link->other];
  bool is_exact = measure_link(finder, from, side, link);
  int64_t *cost = values_new(finder->arena, 1, width);
  values_add(cost, finder->passing, width);
  return side == TO_CALLEES ? (Arrow){from, to, link, cost, !is_exact}
                            : (Arrow){to, from, link, cost, !is_exact};
}

static void make_offers(Finder *finder, uint32_t from, Direction side) {
  VEC_EACH (link, links_of(finder, finder->found.nodes[from].reached, side))
    if (finder->sides[link->other] & 1 << side && !finder->nodes[link->other]) {
      measure_link(finder, from, side, link);
      const Reached *reached = reach_of(&finder->reaches[side], link->other);
      VEC_PUSH(&finder->offers, (Offer){size_of(finder, reached->inclusive),
                                        size_of(finder, finder->passing), link, from, side});
    }
}

// The costliest call wins, so that a function is joined by the way most of its cost takes.
static bool take_best_offer(Finder *finder) {
  const Offer *best = NULL;
  VEC_EACH (offer, &finder->offers)
    if (!finder->nodes[offer->link->other] &&
        (!best || offer->link_size > best->link_size ||
         (offer->link_size == best->link_size && offer->function_size > best->function_size)))
      best = offer;
  if (!best)
    return false;
  Neighbourhood *found = &finder->found;
  uint32_t node = finder->nodes[best->link->other] = (uint32_t)found->node_count++;
  found->nodes[node] =
      (Neighbour){reach_of(&finder->reaches[best->side], best->link->other), best->side};
  found->arrows[found->arrow_count++] = arrow_of(finder, best->from, best->side, best->link);
  found->nodes_left_out--;
  make_offers(finder, node, best->side);
  return true;
}

static bool joins(const Neighbourhood *found, uint32_t caller, uint32_t callee) {
  for (const Arrow *arrow = found->arrows; arrow < found->arrows + found->arrow_count; arrow++)
    if (arrow->caller == caller && arrow->callee == callee)
      return true;
  return false;
}

static int compare_cross_arrows(const void *left, const void *right) {
  const CrossArrow *a = left, *b = right;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  if (a->arrow.caller != b->arrow.caller)
    return a->arrow.caller < b->arrow.caller ? -1 : 1;
  return (a->arrow.callee > b->arrow.callee) - (a->arrow.callee < b->arrow.callee);
}

// Whether `node` hangs from the anchor by way of `other`. Each node's joining arrow came with it.
static bool hangs_by(const Neighbourhood *found, uint32_t node, uint32_t other) {
  while (node > other) {
    const Arrow *join = &found->arrows[node - 1];
    node = join->caller == node ? join->callee : join->caller;
  }
  return node == other;
}

// Returns false for a link that is not drawn. One from above the anchor to below passes it by.
static bool describe_cross_arrow(const Finder *finder, uint32_t from, Direction side,
                                 const Link *link, CrossArrow *cross) {
  const Neighbourhood *found = &finder->found;
  uint32_t to = finder->nodes[link->other];
  if (!to && link->other != finder->anchor->function)
    return false;
  bool is_onward = to && found->nodes[to].side == side;
  // A call between the two sides is met from both of its ends, and one is enough.
  if (!is_onward && (!from || (to && side == TO_CALLERS)))
    return false;
  cross->arrow = arrow_of(finder, from, side, link);
  if (!is_onward)
    cross->arrow.cost = NULL;
  cross->size = is_onward ? size_of(finder, cross->arrow.cost) : 0;
  return !joins(found, cross->arrow.caller, cross->arrow.callee) &&
         (!is_onward || hangs_by(found, from, to) || link->is_idle ||
          is_at_least(finder, cross->size, finder->request->least_arrow));
}

static void add_cross_arrows(Finder *finder) {
  Neighbourhood *found = &finder->found;
  AUTO_VEC VEC(CrossArrow) crosses = {0};
  for (uint32_t from = 0; from < found->node_count; from++)
    for (Direction side = 0; side < DIRECTION_COUNT; side++) {
      if (from && found->nodes[from].side != side)
        continue;
      CrossArrow cross;
      VEC_EACH (link, links_of(finder, found->nodes[from].reached, side))
        if (describe_cross_arrow(finder, from, side, link, &cross))
          VEC_PUSH(&crosses, cross);
    }
  VEC_SORT(&crosses, compare_cross_arrows);
  size_t room = finder->request->most_cross_arrows;
  VEC_EACH (cross, &crosses) {
    if (joins(found, cross->arrow.caller, cross->arrow.callee))
      continue;
    if (room) {
      found->arrows[found->arrow_count++] = cross->arrow;
      room--;
    } else {
      found->arrows_left_out++;
    }
  }
}

Neighbourhood neighbourhood_find(Arena *arena, const Flow *flow, const Anchor *anchor,
                                 const NeighbourhoodRequest *request) {
  size_t most_nodes = request->most_nodes + 1;
  Finder finder = {
      .found = {.nodes = arena_new(arena, most_nodes, sizeof(Neighbour)),
                .arrows = arena_new(arena, most_nodes + request->most_cross_arrows, sizeof(Arrow)),
                .node_count = 1},
      .flow = flow,
      .anchor = anchor,
      .request = request,
      .sides = arena_new(arena, flow->function_count, sizeof(uint8_t)),
      .nodes = arena_new(arena, flow->function_count, sizeof(uint32_t)),
      .passing = values_new(arena, 1, flow->graph->width),
      .arena = arena,
  };
  for (Direction side = 0; side < DIRECTION_COUNT; side++) {
    finder.reaches[side] = reach_find(arena, flow, anchor, side);
    find_within_limits(&finder, side);
    make_offers(&finder, 0, side);
  }
  while (finder.found.node_count < request->most_nodes && take_best_offer(&finder))
    continue;
  add_cross_arrows(&finder);
  VEC_FREE(&finder.offers);
  return finder.found;
}
