// The tree of call paths that `quern report` is asked for.
#pragma once
#include "cli/reading.h"
#include "query/call_paths.h"

typedef struct {
  Direction direction;
  const char *root; // A function's name, or null for the whole profile.
  double threshold; // A percentage of the root's cost.
  size_t top;       // SIZE_MAX for all.
} TreeChoice;

// Adds a warning to the view if the tree is an estimate. It lives as long as `reading`.
bool report_tree_find(Reading *reading, const Graph *graph, TreeChoice choice, CallPaths *paths,
                      Error *error);
