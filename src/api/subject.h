// The selection that links all views. Its key is "f" and the id of a function, or "i" and the id of
// any one inlined call of a function, which then stands for all of that function's copies.
#pragma once
#include "analysis/measure.h"
#include "api/lens.h"
#include "query/loop_marks.h"

typedef struct {
  Row row;
  Scope scope;
  // Made when they are first wanted, and kept for scrolling.
  Listing listing;
  const LoopMarks *listing_marks;
  RowList all_callers, all_callees, loops;
  Arena arena;
} Subject;

typedef struct {
  char text[sizeof "f4294967295"];
} SubjectKey;

// For a row that names a function.
SubjectKey subject_key(const Row *row);

// The user's own function with the highest self cost, or else any function's. A change counts
// by its size.
SubjectKey subject_default(Lens *lens, const Measure *measure, bool is_change);

// Returns false, leaving `subject` alone, if the profile has no such key.
bool subject_find(const Graph *graph, const char *key, Subject *subject);

// Whether a row is of the subject's function.
bool subject_holds(const Subject *subject, const Row *row);

// Its outline. The lens is the one that it was found in.
RowList subject_loops(Subject *subject, Lens *lens);
