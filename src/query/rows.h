// The rows that every table of costs is made of, and the choice of a page of them.
#pragma once
#include "analysis/frames.h"
#include "analysis/graph.h"
#include "analysis/measure.h"

enum { CALLS_UNKNOWN = -1 };

// Its texts and costs are borrowed from the profile, the graph and the query's arena.
typedef struct {
  Str name, full_name, object;
  Str via; // For an annotated line's call, the inlined function that makes it, if any.
  Str file;
  StringId file_id;
  uint32_t line;
  uint32_t id;         // The function or thread, for rows of those.
  bool names_function; // Then it is one of the copies of `inlined` if that is set, or else
                       // `function`.
  FunctionId function;
  InlineId inlined;
  int64_t calls, recursive_calls;
  const int64_t *self, *inclusive; // By event. A row of calls has no self cost.
  const Datum *datum;              // For rows of data.
  const struct LoopFacts *loop;    // For rows of loops.
  const struct HeapSite *site;     // For rows of allocation sites.
  uint8_t estimates;
  bool is_inlined; // Some of it is.
  bool recurses;   // For a row of calls: some found the callee on the stack, counted or not.
} Row;

typedef struct {
  Row *items;
  size_t count;
} RowList;

typedef enum { SORT_SELF, SORT_INCLUSIVE, SORT_CALLS, SORT_NAME, SORT_COUNT } SortKey;

extern const char *const SORT_NAMES[SORT_COUNT];

typedef struct {
  EventId event;
  const Measure *measure; // Null, or what to go by in place of `event`.
  SortKey sort;
  bool is_reversed;
  char **filters;   // Null, or patterns ending with a null: a row's names or paths must hold one.
  double threshold; // The least percentage of the total: inclusive if sorted so, otherwise self.
  size_t top;       // SIZE_MAX for all.
} Paging;

typedef struct {
  RowList rows;
  size_t left_out; // By the threshold and `top`.
  int64_t left_out_self;
} Page;

// Those that found the callee off the stack, and so carry its cost. Negative if unknown.
static inline int64_t row_outermost_calls(const Row *row) {
  return row->calls - row->recursive_calls;
}

Row row_of_function(const Graph *graph, FunctionId id);
Row row_of_inline(const Graph *graph, InlineId id);

// That of the frame's inlined function, or else of `function`; but at the frame's own line.
Row row_of_frame(const Graph *graph, FunctionId function, Frame frame);

// Filters and sorts, with the most costly first.
Page rows_page(Arena *arena, const Graph *graph, RowList rows, const Paging *paging);
