// Call paths as a tree, for flame graphs and maps. Only the nodes that are large enough to be seen
// are made, so the work follows the picture and not the profile.
//
// From a graph the tree is an estimate: each node divides its cost as its function does on average.
// Recursion is folded, so a function is on a path once. Unless costs are negative, a node's
// children and own cost never exceed its cost in any event.
#pragma once
#include "analysis/flow.h"
#include "analysis/measure.h"

typedef struct {
  const int64_t *cost; // By event.
  const int64_t *own;  // By event: self cost, or among callers that of the stacks that begin here.
  uint32_t depth;
  uint32_t parent;     // An index; the root's is its own, 0.
  FunctionId function; // NO_FUNCTION for the whole profile, inlined code or a remainder.
  uint32_t remainder;  // If not 0, this is a last leaf for so many siblings that were left out.
  bool is_estimate, own_is_estimate;
  bool is_reentry; // A leaf that stands for calls back to a function nearer the root.
} TreeNode;

typedef struct {
  TreeNode *nodes; // A node is followed by its subtree, and the costliest of siblings comes first.
  size_t count;
  uint32_t focus; // Where the path ended. The nodes before it are its ancestors.
} CallTree;

typedef struct {
  const Anchor *root; // Null for the whole profile.
  Direction direction;
  const Measure *measure; // Sizes and ranks the nodes.
  FunctionList path;      // From the root to the node in focus; followed as far as it exists.
  double least_share;     // Of the focus, from 0 to 1. It rises until the nodes are few enough.
  size_t most_depth;      // From the root.
  size_t most_nodes;      // Under the focus.
} TreeRequest;

CallTree call_tree_estimate(Arena *arena, const Flow *flow, const TreeRequest *request);
