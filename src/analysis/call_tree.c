#include "analysis/call_tree.h"

#include <math.h>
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
  TreeNode node;
  uint64_t size;
} Waiting;

typedef struct {
  const Flow *flow;
  const Graph *graph;
  const TreeRequest *request;
  Arena *arena;
  VEC(TreeNode) nodes;
  VEC(Waiting) waiting; // A stack.
  bool *is_on_path;     // By function.
  uint32_t path_end;
  VEC(Branch) parts; // Of the node being divided; the first is its own.
  VEC(Claim) claims;
  Values shares; // By part and event.
} Builder;

static uint64_t size_of(const Builder *builder, const int64_t *cost) {
  return value_magnitude(measure_value(builder->request->measure, cost));
}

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
static void divide(Builder *builder, EventId event, int64_t amount, const int64_t *whole) {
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
  const int64_t *zeroes = values_new(builder->arena, 1, graph->width);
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

static const int64_t *keep(const Builder *builder, const int64_t *values) {
  size_t width = builder->graph->width;
  return memcpy(values_new(builder->arena, 1, width), values, width * sizeof *values);
}

static int compare_waiting(const void *left, const void *right) {
  const Waiting *a = left, *b = right;
  if (a->size != b->size)
    return a->size < b->size ? -1 : 1;
  return (a->node.function < b->node.function) - (a->node.function > b->node.function);
}

static void mark_path(Builder *builder, FunctionId function, bool is_on) {
  if (function != NO_FUNCTION)
    builder->is_on_path[function] = is_on;
}

static void move_path_to(Builder *builder, uint32_t index) {
  const TreeNode *nodes = builder->nodes.items;
  for (; builder->path_end > nodes[index].parent;
       builder->path_end = nodes[builder->path_end].parent)
    mark_path(builder, nodes[builder->path_end].function, false);
  mark_path(builder, nodes[index].function, true);
  builder->path_end = index;
}

// Lets those of a node's children wait that are at least as large as `least`.
static void queue_children(Builder *builder, uint32_t index, Basis basis, double least) {
  const TreeNode *node = &builder->nodes.items[index];
  size_t width = builder->graph->width, first = builder->waiting.count;
  int64_t *left_out = values_new(builder->arena, 1, width);
  TreeNode rest = {
      .cost = left_out, .depth = node->depth + 1, .parent = index, .function = NO_FUNCTION};
  for (size_t i = 1; i < builder->parts.count; i++) {
    const Branch *part = &builder->parts.items[i];
    const int64_t *share = builder->shares.items + i * width;
    uint64_t size = size_of(builder, share);
    if (!size)
      continue;
    if ((double)size < least || node->depth >= builder->request->most_depth) {
      values_add(left_out, share, width);
      rest.remainder++;
      rest.is_estimate = rest.is_estimate || !is_exact(builder, node, basis, part, share);
      continue;
    }
    TreeNode child = {.cost = keep(builder, share),
                      .depth = node->depth + 1,
                      .parent = index,
                      .function = part->function,
                      .is_estimate = !is_exact(builder, node, basis, part, share),
                      .is_reentry = leads_back(builder, part)};
    VEC_PUSH(&builder->waiting, (Waiting){child, size});
  }
  if (rest.remainder && (double)size_of(builder, left_out) >= least)
    VEC_PUSH(&builder->waiting, (Waiting){rest, 0});
  if (builder->waiting.count > first)
    qsort(builder->waiting.items + first, builder->waiting.count - first, sizeof(Waiting),
          compare_waiting);
}

static void expand(Builder *builder, uint32_t index, double least) {
  TreeNode *node = &builder->nodes.items[index];
  size_t width = builder->graph->width;
  if (node->is_reentry || node->remainder) {
    node->own = values_new(builder->arena, 1, width);
    return;
  }
  move_path_to(builder, index);
  Basis basis = list_parts(builder, node->function);
  VEC_RESIZE(&builder->shares, builder->parts.count * width);
  for (EventId event = 0; event < width; event++)
    divide(builder, event, node->cost[event], basis.is_in_cycle ? NULL : basis.inclusive);
  node->own = keep(builder, builder->shares.items);
  node->own_is_estimate = !is_exact(builder, node, basis, builder->parts.items, node->own);
  queue_children(builder, index, basis, least);
}

static uint32_t follow_path(Builder *builder) {
  FunctionList path = builder->request->path;
  uint32_t end = 0;
  for (size_t step = 0; step < path.count && end == step; step++) {
    expand(builder, end, 0);
    VEC_EACH (child, &builder->waiting)
      if (child->node.function == path.items[step] && end == step)
        end = (uint32_t)VEC_PUSH(&builder->nodes, child->node);
    builder->waiting.count = 0;
  }
  return end;
}

static size_t count_under(const Builder *builder, uint32_t focus) {
  return builder->nodes.count - focus - 1;
}

// Stops, returning false, at a node more than is allowed.
static bool grow(Builder *builder, uint32_t focus, double least) {
  if (!builder->nodes.items[focus].is_reentry)
    move_path_to(builder, focus);
  builder->nodes.count = focus + 1;
  builder->waiting.count = 0;
  expand(builder, focus, least);
  while (builder->waiting.count && count_under(builder, focus) < builder->request->most_nodes) {
    TreeNode next = builder->waiting.items[--builder->waiting.count].node;
    expand(builder, (uint32_t)VEC_PUSH(&builder->nodes, next), least);
  }
  return !builder->waiting.count;
}

CallTree call_tree_estimate(Arena *arena, const Flow *flow, const TreeRequest *request) {
  const double coarsening = 1.5, finest = 1e-6;
  const Anchor *root = request->root;
  Builder builder = {flow, flow->graph, request, arena,
                     .is_on_path = arena_new(arena, flow->function_count, sizeof(bool))};
  VEC_PUSH(&builder.nodes, (TreeNode){.cost = root ? root->inclusive : flow->graph->total,
                                      .function = root ? root->function : NO_FUNCTION,
                                      .is_estimate = root && root->estimates & ESTIMATE_INCLUSIVE});
  uint32_t focus = follow_path(&builder);
  double size = (double)size_of(&builder, builder.nodes.items[focus].cost);
  double share = request->least_share;
  while (!grow(&builder, focus, share * fmax(size, 1)) && share < 1)
    share = fmin(1, fmax(finest, share * coarsening));

  CallTree tree = {arena_new(arena, builder.nodes.count, sizeof(TreeNode)), builder.nodes.count,
                   focus};
  memcpy(tree.nodes, builder.nodes.items, tree.count * sizeof(TreeNode));
  VEC_FREE(&builder.nodes);
  VEC_FREE(&builder.waiting);
  VEC_FREE(&builder.parts);
  VEC_FREE(&builder.claims);
  VEC_FREE(&builder.shares);
  return tree;
}
