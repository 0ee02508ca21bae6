// Columns of text that fit the terminal. When they do not, columns fall back to their brief
// forms in a set order, and then the longest texts are cut.
#pragma once
#include "base/vec.h"
#include "terminal/terminal.h"

// Figures are never cut. A name loses its template arguments first, and then its outer scopes.
// Prose is our own words, and is cut at its end.
typedef enum { CUT_NEVER, CUT_END, CUT_NAME, CUT_START, CUT_PROSE } Cut;

// Columns of one rank turn brief only as far as is needed, but those of this one all together.
enum { BRIEF_TOGETHER = 3 };

typedef struct {
  const char *title;
  Cut cut;
  size_t least_width;  // Other columns turn brief before this one is cut shorter.
  unsigned brief_rank; // From 1, when it turns brief; 0 for never.
} TextColumn;

typedef struct {
  Str text;
  Str brief; // A column whose cells are all empty is left out.
  Style style;
} Cell;

typedef struct ColumnCells ColumnCells;

// Set the first three and zero the rest.
typedef struct {
  Terminal *terminal;
  const TextColumn *columns;
  size_t column_count;
  size_t row_count;
  ColumnCells *by_column;
} TextTable;

// Adds a row of `column_count` cells, and cleans their texts.
void text_table_add(TextTable *table, const Cell *cells);

// Prints the titles and the rows, and frees them.
void text_table_print(TextTable *table);
