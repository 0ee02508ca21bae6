// What is likely to be wrong with a program: a few findings, each on a line of the user's own.
// docs/findings.md gives the rules, and rule.h says how to write one.
#pragma once
#include "analysis/graph.h"
#include "analysis/measure.h"

// Nothing is said about less than this share of the cost.
#define FINDING_LEAST_SHARE 0.05

enum { MOST_FINDINGS = 5 };

// The innermost place that is the user's, on the way to some cost.
typedef struct {
  LocationId location;
  InlineId inlined;  // The user's function, if it was inlined at `location`.
  StringId function; // Its name, either way.
  StringId file;
  uint32_t line; // 0 where the code has no lines.
} OwnPlace;

typedef struct {
  const char *kind;  // "rescan"
  const char *title; // "Rescans ever more data"
  OwnPlace place;
  Str evidence, remedy; // Whole sentences.
  double share;         // From 0 to 1.
  Str whole;            // What that is a share of: "instructions".
  bool is_estimate;
} Finding;

typedef struct {
  Finding items[MOST_FINDINGS]; // The greatest share first.
  size_t count;
} Findings;

// Shares are of `measure`. Code that the graph's view hides is examined all the same.
Findings findings_find(Arena *arena, const Graph *graph, const Measure *measure);
