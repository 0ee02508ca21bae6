// The profile under one choice of time, threads, hidden code and cycle detection, with what has
// been worked out from it so far. It is kept from request to request, and must not move.
#pragma once
#include "analysis/call_tree.h"
#include "analysis/loops.h"
#include "analysis/outline.h"
#include "api/arguments.h"
#include "query/breakdown.h"
#include "query/lanes.h"

// The order in which a table was last asked for, since scrolling asks for it again.
typedef struct {
  Str key;
  const Row **rows;
  size_t count;
  Arena arena;
} Ordering;

typedef struct {
  const TreeNode *node;
  uint32_t parent; // An index of rows.
  uint32_t children;
} TreeRow;

// Likewise, the call tree as it was last opened.
typedef struct {
  Str key;
  CallTree tree;
  TreeRow *items;
  size_t count;
  Arena arena;
} TreeRows;

typedef struct {
  Str key; // Tells one choice from another.
  View view;
  Graph graph;
  // The rest are made when they are first wanted.
  const bool *own_functions;
  const Flow *flow;
  const Paths *paths;
  TreeRows tree_rows;
  LoopFinder *loops;
  const Lanes *lanes;
  RowList breakdowns[BREAKDOWN_COUNT];
  Ordering orderings[BREAKDOWN_COUNT];
  Arena arena;
} Lens;

// Of the arguments from, until, thread, hide, hide_system and cycles.
Str lens_key(Arena *arena, const Arguments *arguments);

// Applies the arguments from, until and thread alone, to any view.
bool lens_filter(View *view, const Arguments *arguments, Error *error);

// Returns null on failure. `whole` is null, or the lens without a choice, which must outlive this.
Lens *lens_new(const Outline *outline, const Lens *whole, const Arguments *arguments, Error *error);
void lens_free(Lens *lens);

RowList lens_rows(Lens *lens, Breakdown breakdown);

// By id: whether it is the user's own.
const bool *lens_own_functions(Lens *lens);

const Flow *lens_flow(Lens *lens);
const Paths *lens_paths(Lens *lens);
LoopFinder *lens_loops(Lens *lens);

const Lanes *lens_lanes(Lens *lens);
