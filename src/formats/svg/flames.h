// Where the boxes of a flame graph stand.
#pragma once
#include "analysis/call_tree.h"

typedef struct {
  double left, width; // As shares of the picture's. A box without width is not drawn.
  ObjectId object;    // For an inlined call, that of its host.
} Box;

typedef struct {
  View view;
  Graph graph;
  CallTree tree;
  Box *boxes; // By node.
  uint32_t depth;
  bool is_pruned;
  Arena arena;
} Flames;

#define AUTO_FLAMES __attribute__((cleanup(flames_free)))

// Widths are of costs without their signs, so that negative ones show and cancel nothing.
void flames_init(Flames *flames, const Profile *profile);
void flames_free(Flames *flames);
