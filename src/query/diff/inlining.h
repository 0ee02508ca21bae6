// Notices cost that moved between a function and its callers, because one build inlined it.
#pragma once
#include "query/diff/comparison.h"

// Functions that are tied together by calls which only one side makes.
typedef struct Inlining {
  const Row *callee, *host; // The costliest that was inlined, and where to.
  Side inlined_in;
  bool is_proven; // By debug data. Otherwise the figures only look like it.
  size_t function_count;
  int64_t change; // Of their self costs together.
  int64_t moved;  // What some of them lost and others gained.
} Inlining;

typedef struct {
  Inlining *items;
  size_t count;
} Inlinings;

// Also sets `inlining` in the comparison's functions.
Inlinings inlinings_find(Comparison *comparison, const CommonEvent *event);
