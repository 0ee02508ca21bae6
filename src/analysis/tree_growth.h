// Chooses the nodes of a call tree and puts them in order. What a node's children are is for its
// source to say: the stacks, or the graph.
#pragma once
#include "analysis/call_tree.h"

// A node that may become part of the tree. Its `parent` is an index of shoots.
typedef struct {
  TreeNode node;
  uint32_t first, count; // For the source's own use.
} Shoot;

// The costs that it points to need only last until the next division.
typedef struct {
  const int64_t *own;
  bool own_is_estimate;
  VEC(Shoot) children; // Less their `id`, `depth`, `parent` and `own`.
} Division;

// Fills an empty division for `shoots[index]`. It may be asked twice running about the same one.
typedef void Divide(void *source, const Shoot *shoots, uint32_t index, Division *division);

typedef struct TreeGrowth TreeGrowth;

// Follows the request's path.
TreeGrowth *tree_growth_start(Arena *arena, const TreeRequest *request, size_t width, Shoot root,
                              Divide *divide, void *source);

Shoot tree_growth_focus(const TreeGrowth *growth);

// Frees `growth`.
CallTree tree_growth_finish(TreeGrowth *growth);
