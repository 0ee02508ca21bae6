// A tree of lines laid out for reading: with the idle lines that make the others make sense, a
// heading for each file, and a mark wherever lines are left out.
#pragma once
#include "query/line_tree.h"
#include "query/source_text.h"

typedef enum { SOURCE_LINE, SOURCE_INLINED, SOURCE_CALL, SOURCE_FILE, SOURCE_GAP } SourceRowKind;

typedef struct {
  SourceRowKind kind;
  PlaceId place;
  const LineNode *node; // Null for an idle line, a file and a gap.
  uint32_t depth;       // How many inlined calls it is within.
  StringId file;
  uint32_t line; // For a gap, how many are left out.
  uint32_t more; // On the last call that is listed for a line: how many are not.
} SourceRow;

typedef VEC(SourceRow) SourceRows;

// The main calls of a line are its few costliest, less those made by folded inlined code.
// Whatever is unfolded is listed in any case.
typedef enum { CALLS_MAIN, CALLS_ALL, CALLS_NONE } ListedCalls;

SourceRows source_rows_new(const LineNode *root, SourceText *source, ListedCalls calls);
