// The brackets that show loops beside source and machine code: for each row of a listing, a
// character for each level of nesting.
#pragma once
#include "query/listing.h"
#include "query/loop_rows.h"

enum { MOST_MARKED_LEVELS = 6 };
enum { MARK_NONE = ' ', MARK_FIRST = '/', MARK_WITHIN = '|', MARK_LAST = '\\', MARK_ONLY = '[' };

typedef struct {
  char text[MOST_MARKED_LEVELS + 1]; // With nothing after the deepest mark.
  const Row *innermost;              // Of the outline, for an instruction.
  const Row *loop; // Of the outline: the costliest that this line names, or that begins here.
} LoopMarks;

// Without a measure, no `loop` is chosen.
LoopMarks loop_marks_of_line(RowList outline, StringId file, uint32_t line, const Measure *measure);

// By instruction.
const LoopMarks *loop_marks_of_listing(Arena *arena, LoopFinder *finder, RowList outline,
                                       Listing listing);

// For a row that is added below another.
LoopMarks loop_marks_continued(LoopMarks above);

// How many levels the marks of an outline take.
uint32_t loop_marks_width(RowList outline);
