// Loops as rows: those of the whole profile, and those of a scope as its outline.
#pragma once
#include "analysis/loops.h"
#include "query/scope.h"

// A row's name, file and line are the user's: of the loop, or of the call by which a library's
// loop was inlined.
typedef struct LoopFacts {
  const Loop *loop;
  uint32_t first_line, last_line; // In the row's file.
  Str host;                       // The function whose machine code it is in.
  Row origin;                     // Where a library's loop stands. It has no name otherwise.

  // In an outline: the scope's lines that it spans, and how many of the outline's loops hold it.
  StringId span_file;
  uint32_t span_first, span_last, level;
} LoopFacts;

// The rows are in no particular order.
RowList loop_rows(Arena *arena, LoopFinder *finder, const Graph *graph);

typedef struct {
  const Measure *measure;
  bool is_inclusive;
  size_t more_than; // Rows.
} Costliest;

// All loops above some cost, found without looking into cheaper functions. Gives none if there are
// too few, or where costs may cancel out.
RowList loop_rows_costliest(Arena *arena, LoopFinder *finder, const Graph *graph, Costliest wanted);

#define LOOPS_UNCOUNTED SIZE_MAX

// As rows_page() of those, but spares the functions that are too cheap to reach the page. Then
// `left_out` is LOOPS_UNCOUNTED.
Page loop_rows_page(Arena *arena, const Graph *graph, const Paging *paging);

// Each loop comes before those within it.
RowList loop_rows_of_scope(Arena *arena, LoopFinder *finder, const Scope *scope);

// Fails if the profile cannot tell of loops, and says what to do about it.
bool loop_rows_check(const Profile *profile, Error *error);

// Warns if the loops of a view can only be estimated.
void loop_rows_warn(View *view);

// Both are in tenths, and negative if unknown: the rounds for each entry, and the percentage of
// vector instructions among its own.
int64_t loop_trip_tenths(const Loop *loop);
int64_t loop_vector_tenths(const Loop *loop);
