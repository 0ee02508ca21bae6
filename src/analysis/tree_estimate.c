// Divides a node's cost as its function's is divided in the whole graph.
#include "analysis/tree_growth.h"

#include <string.h>

enum { FILLING_PASSES = 4 };

// One of the parts into which a node's cost is divided.
typedef struct {
  const int64_t *weight, *most; // By event.
  const Link *link;             // Null for the node's own part, and under the whole profile.
  FunctionId function;
} Branch;

typedef struct {
  uint64_t weight;
  int64_t room, share;
} Claim;

typedef struct {
  const Flow *flow;
  const Graph *graph;
  const TreeRequest *request;
  const int64_t *zeroes; // By event.
  bool *is_on_path;      // By function.
  VEC(Branch) parts;     // Of the node being divided; the first is its own.
  VEC(Claim) claims;
  Values shares; // By part and event.
} Builder;

// Shares `amount` out by weight, with no claim given more than its room. Returns what is left.
static int64_t fill(Claim *claims, size_t count, int64_t amount) {
  for (int pass = 0; pass < FILLING_PASSES && amount > 0; pass++) {
    uint64_t weight_left = 0;
    for (Claim *claim = claims; claim < claims + count; claim++)
      weight_left += claim->room > 0 ? claim->weight : 0;
    int64_t offered = amount;
    for (Claim *claim = claims; claim < claims + count && weight_left; claim++) {
      if (claim->room <= 0)
        continue;
      int64_t share =
          value_min(claim->room, value_take_share(&offered, claim->weight, &weight_left));
      claim->share += share;
      claim->room -= share;
      amount -= share;
    }
  }
  return amount;
}

static bool leads_back(const Builder *builder, const Branch *part) {
  return part->link && builder->is_on_path[part->function];
}

// What the other parts cannot hold went into the calls that re-enter a function.
static void fill_reentries(Builder *builder, EventId event, int64_t amount) {
  bool is_down = builder->request->direction == TO_CALLEES;
  for (size_t i = 0; i < builder->parts.count; i++) {
    const Branch *part = &builder->parts.items[i];
    Claim *claim = &builder->claims.items[i];
    claim->weight = 0;
    if (leads_back(builder, part)) {
      claim->weight = 1 + value_magnitude(part->most[event]);
      claim->room = amount;
    } else if (is_down && part->link && part->link->flags & CALL_REENTERS) {
      claim->weight = (uint64_t)value_max(1, part->link->recursive_calls);
      claim->room = graph_inclusive(builder->graph, part->function)[event] - claim->share;
    }
  }
  fill(builder->claims.items, builder->claims.count, amount);
}

// `whole` is what the parts are of, or null if they are all there is.
static void divide_event(Builder *builder, EventId event, int64_t amount, const int64_t *whole) {
  size_t width = builder->graph->width;
  int64_t weights = 0;
  builder->claims.count = 0;
  VEC_EACH (part, &builder->parts) {
    int64_t weight = leads_back(builder, part) ? 0 : part->weight[event];
    weights = value_sum(weights, weight);
    if (!leads_back(builder, part) && !weight)
      weight = 1; // A last resort.
    VEC_PUSH(&builder->claims, (Claim){value_magnitude(weight), part->most[event], 0});
  }
  if (builder->graph->is_signed[event]) {
    for (size_t i = 0; i < builder->parts.count; i++) {
      const Branch *part = &builder->parts.items[i];
      int64_t weight = leads_back(builder, part) ? 0 : part->weight[event];
      int64_t of = whole ? whole[event] : weights;
      builder->claims.items[i].share = amount == of ? weight : flow_scale(amount, weight, of);
    }
  } else {
    // Other tools' calls may cost more than the function accounts for.
    if (whole && whole[event] > weights)
      amount = flow_scale(amount, weights, whole[event]);
    amount = fill(builder->claims.items, builder->claims.count, amount);
    if (amount > 0)
      fill_reentries(builder, event, amount);
  }
  for (size_t i = 0; i < builder->claims.count; i++)
    builder->shares.items[i * width + event] = builder->claims.items[i].share;
}

// What is known of the function that a node stands for.
typedef struct {
  const int64_t *inclusive;
  uint8_t estimates;
  bool is_in_cycle;
} Basis;

static void list_links(Builder *builder, const int64_t *own, Links links) {
  VEC_PUSH(&builder->parts, (Branch){own, own, NULL, NO_FUNCTION});
  VEC_EACH (link, &links)
    if (!link->is_idle)
      VEC_PUSH(&builder->parts, (Branch){link->folded, link->cost, link, link->other});
}

static Basis list_parts(Builder *builder, FunctionId function) {
  const Graph *graph = builder->graph;
  const Anchor *root = builder->request->root;
  Direction direction = builder->request->direction;
  builder->parts.count = 0;
  if (function != NO_FUNCTION) {
    const Junction *junction = &builder->flow->functions[function];
    list_links(builder, direction == TO_CALLEES ? graph_self(graph, function) : junction->started,
               junction->links[direction]);
    return (Basis){graph_inclusive(graph, function), graph->estimates[function],
                   junction->is_in_cycle};
  }
  const int64_t *zeroes = builder->zeroes;
  if (root) {
    list_links(builder, direction == TO_CALLEES ? root->self : zeroes, root->links[direction]);
    return (Basis){root->inclusive, root->estimates, false};
  }
  VEC_PUSH(&builder->parts, (Branch){zeroes, zeroes, NULL, NO_FUNCTION});
  for (FunctionId id = 0; id < builder->flow->function_count; id++) {
    const int64_t *cost =
        direction == TO_CALLEES ? builder->flow->functions[id].started : graph_self(graph, id);
    if (!values_are_zero(cost, graph->width))
      VEC_PUSH(&builder->parts, (Branch){cost, cost, NULL, id});
  }
  return (Basis){graph->total, 0, false};
}

static bool are_equal(const Builder *builder, const int64_t *a, const int64_t *b) {
  return !memcmp(a, b, builder->graph->width * sizeof *a);
}

// A share is exact if the node is all of its function, or if the function has but one part.
static bool is_exact(const Builder *builder, const TreeNode *node, Basis basis, const Branch *part,
                     const int64_t *share) {
  if (node->is_estimate || basis.is_in_cycle || basis.estimates)
    return false;
  if (part->link ? part->link->flags & CALL_IS_ESTIMATE
                 : part->function != NO_FUNCTION &&
                       builder->graph->estimates[part->function] &
                           (builder->request->direction == TO_CALLEES ? ESTIMATE_INCLUSIVE
                                                                      : ESTIMATE_SELF))
    return false;
  return (are_equal(builder, node->cost, basis.inclusive) &&
          are_equal(builder, share, part->most)) ||
         are_equal(builder, part->most, basis.inclusive) ||
         values_are_zero(part->most, builder->graph->width);
}

static void mark_path(Builder *builder, const Shoot *shoots, uint32_t index, bool is_on) {
  for (;; index = shoots[index].node.parent) {
    if (shoots[index].node.function != NO_FUNCTION)
      builder->is_on_path[shoots[index].node.function] = is_on;
    if (!index)
      return;
  }
}

static void divide(void *source, const Shoot *shoots, uint32_t index, Division *division) {
  Builder *builder = source;
  const TreeNode *node = &shoots[index].node;
  size_t width = builder->graph->width;
  if (node->is_reentry)
    return;
  mark_path(builder, shoots, index, true);
  Basis basis = list_parts(builder, node->function);
  VEC_RESIZE(&builder->shares, builder->parts.count * width);
  for (EventId event = 0; event < width; event++)
    divide_event(builder, event, node->cost[event], basis.is_in_cycle ? NULL : basis.inclusive);
  division->own = builder->shares.items;
  division->own_is_estimate = !is_exact(builder, node, basis, builder->parts.items, division->own);
  for (size_t i = 1; i < builder->parts.count; i++) {
    const Branch *part = &builder->parts.items[i];
    const int64_t *share = builder->shares.items + i * width;
    TreeNode child = {.cost = share,
                      .calls = -1,
                      .function = part->function,
                      .is_estimate = !is_exact(builder, node, basis, part, share),
                      .is_reentry = leads_back(builder, part)};
    VEC_PUSH(&division->children, (Shoot){.node = child});
  }
  mark_path(builder, shoots, index, false);
}

CallTree call_tree_estimate(Arena *arena, const Flow *flow, const TreeRequest *request) {
  const Graph *graph = flow->graph;
  const Anchor *anchor = request->root;
  Builder builder = {flow, graph, request, values_new(arena, 1, graph->width),
                     .is_on_path = arena_new(arena, flow->function_count, sizeof(bool))};
  TreeNode root = {.cost = anchor ? anchor->inclusive : graph->total,
                   .calls = -1,
                   .function = anchor ? anchor->function : NO_FUNCTION,
                   .is_estimate = anchor && anchor->estimates & ESTIMATE_INCLUSIVE};
  CallTree tree = tree_growth_finish(
      tree_growth_start(arena, request, graph->width, (Shoot){.node = root}, divide, &builder));
  VEC_FREE(&builder.parts);
  VEC_FREE(&builder.claims);
  VEC_FREE(&builder.shares);
  return tree;
}
