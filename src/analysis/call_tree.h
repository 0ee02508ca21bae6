// Call paths as a tree, towards callees or towards callers. Only the nodes that are asked for are
// made, the costliest first, so the answer follows the picture and not the profile.
//
// From stacks the tree is exact: a node's cost is its own and its children's, in every event.
// From a graph it is an estimate: each node divides its cost as its function does on average, and
// a function is on a path once. Unless costs are negative, a node's children and own cost then
// never exceed its cost.
#pragma once
#include "analysis/flow.h"
#include "analysis/measure.h"
#include "analysis/paths.h"

typedef struct {
  const int64_t *cost; // By event.
  const int64_t *own;  // By event: self cost, or among callers that of the stacks that begin here.
  // Along this path: into its function, or among callers into the innermost. Negative if unknown.
  int64_t calls;
  uint32_t id; // A hash of its path, and so the same in every tree that has that path.
  uint32_t depth;
  uint32_t parent;     // An index; the root's is its own, 0.
  FunctionId function; // As in Path; NO_FUNCTION for a remainder, or a root that is not one.
  uint32_t remainder;  // If not 0, this is a last leaf for so many siblings that were left out.
  bool is_estimate, own_is_estimate;
  bool is_reentry; // A leaf that stands for calls back to a function nearer the root.
  bool is_folded;  // Recursive calls went on from here.
  bool is_shut;    // `opens` refused it.
} TreeNode;

typedef struct {
  TreeNode *nodes; // A node is followed by its subtree, and the costliest of siblings comes first.
  size_t count;
  uint32_t focus; // Where the path ended. The nodes before it are its ancestors.
  bool is_exact;
  const int64_t *found; // By event: the focus's cost in or under `sought`, if exact and any.
} CallTree;

// Whether a node's children are wanted. `share` is its part of the focus, from 0 to 1.
typedef bool TreeOpens(void *context, const TreeNode *node, double share);

typedef struct {
  const Anchor *root; // Null for the whole profile.
  Direction direction;
  const Measure *measure; // Sizes and ranks the nodes.
  FunctionList path;      // From the root to the node in focus; followed as far as it exists.
  double least_share;     // Of the focus, from 0 to 1.
  size_t most_depth;      // From the root.
  size_t most_nodes;      // Under the focus.
  // Every remainder gets a node, however small and beyond `most_nodes`, and what has cost only in
  // other events counts too.
  bool accounts_for_all;
  TreeOpens *opens; // Optional.
  void *context;
  const bool *sought; // Optional, by function and then by inlined call.
} TreeRequest;

CallTree call_tree_estimate(Arena *arena, const Flow *flow, const TreeRequest *request);

// Of the root, only `function`, `holds` and `holds_inlines` are read. Where those functions nest, a
// path begins at the outermost. Inlined calls have nodes if the stacks are whole.
CallTree call_tree_exact(Arena *arena, const Paths *paths, const TreeRequest *request);
