// What the terminal, JSON and the viewer share about trees of call paths.
#pragma once
#include "analysis/call_tree.h"
#include "query/scope.h"

// A scope as a place from which to follow calls in the graph. `row` has its costs.
Anchor call_paths_anchor(Arena *arena, const Scope *scope, const Row *row);

// A node's name and place, with its cost for `inclusive` and its own for `self`. `root` names the
// root, or is null for the whole profile.
Row call_paths_row(Arena *arena, const Graph *graph, const TreeNode *node, const Row *root);

// By event: the part of a function's inclusive cost that an exact tree from it lacks, because
// recursion was folded to a frame above it or calls were merged.
const int64_t *call_paths_elsewhere(Arena *arena, const Graph *graph, const TreeNode *root);

// A tree, and what it is of.
typedef struct {
  CallTree tree;
  Direction direction;
  const Row *root;       // As above.
  const int64_t *merged; // By event, or null: the profile's cost that has no whole path.
} CallPaths;
