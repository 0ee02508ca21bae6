// A thread's calling-context tree, for `--stacks`: a node for each call path. See StackTree.
//
// A call to a function that is on the path goes back to that function's last node, if every
// function in between is further up too. So recursion is bounded, yet a path has all the functions
// of its stack. In a large tree the call goes back in any case. Once the tree is full, each new
// path is the remainder's child for its last function, as is every path beneath it. Only the thread
// itself uses its tree while it runs, so no lock is needed.
#pragma once
#include "translator/guest/functions.h"

// What a function adds to its caller's node to make an index in the cache of steps, and a key.
// Together the two tell both the node and the function.
typedef struct {
  uint32_t index, key;
} StepSalt;

static inline bool stacks_are_on(void) {
  return journal_stack_limit;
}

static inline StackTree *stack_tree(const ThreadArea *area) {
  return (StackTree *)((char *)area + AREA_TREE_START);
}

static inline StackNode *stack_tree_node(const ThreadArea *area, NodeId id) {
  return (StackNode *)&stack_tree(area)->nodes[id];
}

StepSalt stack_tree_salt(FunctionId callee);

// Returns the node that a call from `from` leads to. NO_FUNCTION leads to the remainder.
NodeId stack_tree_step(const ThreadArea *area, NodeId from, FunctionId callee);

// For translated code that did not find a step in the cache.
void stack_tree_settle_miss(const ThreadArea *area, NodeId from, FunctionId callee, Frame *frame);
