// A scope's source, line by line. Self cost stays on the innermost line, which may be a
// header's; inclusive cost also goes to each line through which that one was inlined.
#pragma once
#include "query/scope.h"
#include "query/source_text.h"

typedef struct {
  Row row; // Its name is that of the function that the line is in.
  Str text;
  bool is_own;   // One of the scope's lines, not one that was inlined into them.
  RowList calls; // What an own line calls and inlines, most costly first.
} AnnotatedLine;

typedef struct {
  // The own lines by file and number, with the idle ones between them, then the inlined lines.
  AnnotatedLine *lines;
  size_t count;
} Annotation;

Annotation annotation_new(Arena *arena, const Scope *scope, SourceText *source, EventId event);
