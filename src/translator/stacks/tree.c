#include "translator/stacks/tree.h"

#include "base/hash.h"

#include <assert.h>

enum { FUNCTION_BITS = 21, NODE_BITS = 32 - (FUNCTION_BITS - STEP_INDEX_BITS) };
static_assert(FUNCTION_LIMIT <= 1 << FUNCTION_BITS, "a salt tells its function");
static_assert(MOST_STACK_NODES(MOST_STACKS) *
                      (sizeof(StackNode) / sizeof(uint64_t) + EVENT_KIND_COUNT) <
                  1 << NODE_BITS,
              "a key tells its node");

StepSalt stack_tree_salt(FunctionId callee) {
  // An odd factor permutes the ids. The key is never 0, which an empty entry has.
  uint32_t mixed = callee * (uint32_t)GOLDEN_RATIO % (1U << FUNCTION_BITS);
  return (StepSalt){mixed % STEP_COUNT, (mixed / STEP_COUNT << NODE_BITS) + 1};
}

// Each bit of the function's hash chooses a side, so the depth follows the logarithm of the number
// of children. Returns the link that holds the child, or that would.
static NodeId *child_link(const ThreadArea *area, NodeId parent, FunctionId function) {
  NodeId *link = &stack_tree_node(area, parent)->first_child;
  for (uint32_t bits = hash_quickly(function); *link; bits >>= 1) {
    StackNode *child = stack_tree_node(area, *link);
    if (child->function == function)
      break;
    link = &child->siblings[bits & 1];
  }
  return link;
}

static NodeId add(const ThreadArea *area, NodeId *link, NodeId parent, FunctionId function) {
  StackTree *tree = stack_tree(area);
  uint32_t count = tree->count + 1;
  NodeId id = count * journal_node_words;
  StackNode *node = stack_tree_node(area, id);
  node->parent = parent;
  node->function = function;
  node->is_merged = function == NO_FUNCTION || stack_tree_node(area, parent)->is_merged;
  atomic_store_explicit(&tree->count, count, memory_order_release);
  return *link = id;
}

static NodeId child(const ThreadArea *area, NodeId parent, FunctionId function) {
  NodeId *link = child_link(area, parent, function);
  return *link ? *link : add(area, link, parent, function);
}

static NodeId merged(const ThreadArea *area, FunctionId function) {
  NodeId remainder = child(area, ROOT_NODE, NO_FUNCTION);
  return function == NO_FUNCTION ? remainder : child(area, remainder, function);
}

// A skipped function will be cut out of the path. So it must not take with it the functions
// between its two calls, or the one above would seem to call what they did.
static NodeId on_path(const ThreadArea *area, NodeId id, FunctionId wanted) {
  const Function *function = function_get(wanted);
  if (!*(const uint64_t *)((const char *)area + function->depth))
    return ROOT_NODE;
  for (const StackNode *node; id != ROOT_NODE; id = node->parent) {
    node = stack_tree_node(area, id);
    if (node->function == wanted)
      return id;
    if (function->is_skipped && !function_get(node->function)->is_skipped)
      break;
  }
  return ROOT_NODE;
}

// Of the nodes from `id` up to `ancestor`, which is left out.
static bool are_all_reentries(const ThreadArea *area, NodeId id, NodeId ancestor) {
  while (id != ancestor && stack_tree_node(area, id)->is_reentry)
    id = stack_tree_node(area, id)->parent;
  return id == ancestor;
}

static NodeId find(const ThreadArea *area, NodeId from, FunctionId callee) {
  if (callee == NO_FUNCTION || stack_tree_node(area, from)->is_merged)
    return merged(area, callee);
  NodeId *link = child_link(area, from, callee);
  if (*link)
    return *link;
  uint32_t count = stack_tree(area)->count;
  bool is_full = count >= journal_stack_limit;
  NodeId earlier = on_path(area, from, callee);
  if (earlier != ROOT_NODE) {
    bool loses_frames = !are_all_reentries(area, from, earlier);
    if (!loses_frames || is_full || count >= MOST_STACKS_WITH_CYCLES) {
      stack_tree_node(area, earlier)->is_folded = true;
      stack_tree_node(area, earlier)->loses_frames |= loses_frames;
      return earlier;
    }
  }
  if (is_full)
    return merged(area, callee);
  NodeId id = add(area, link, from, callee);
  stack_tree_node(area, id)->is_reentry = earlier != ROOT_NODE;
  return id;
}

NodeId stack_tree_step(const ThreadArea *area, NodeId from, FunctionId callee) {
  StepSalt salt = stack_tree_salt(callee);
  StackStep *step = &stack_tree(area)->steps[(from + salt.index) % STEP_COUNT];
  if (step->negated_key + from + salt.key != 0)
    *step = (StackStep){-(from + salt.key), find(area, from, callee)};
  return step->node;
}

void stack_tree_settle_miss(const ThreadArea *area, NodeId from, FunctionId callee, Frame *frame) {
  frame_step(frame)->node = stack_tree_step(area, from, callee);
}
