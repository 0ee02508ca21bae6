// Lines of source, from the profile or else from wherever the host finds them. A file is
// looked for and split only when one of its lines is first wanted.
#pragma once
#include "model/profile.h"

// Returns a file's text, which must outlive the SourceText, or nothing.
typedef Str SourceFinder(void *context, Str path);

typedef VEC(Str) SourceLines;

// Set `profile`, perhaps `find` and `context`, and zero the rest.
typedef struct {
  const Profile *profile;
  SourceFinder *find;
  void *context;
  Map ids;
  VEC(SourceLines) files;
} SourceText;

#define AUTO_SOURCE_TEXT __attribute__((cleanup(source_text_free)))

// Returns 0 for a file that cannot be had.
uint32_t source_text_line_count(SourceText *text, StringId file);

// All the lines, or nothing. It takes a SourceText, and serves as a profile's `find_source`.
Str source_text_whole(void *text, StringId file);

// Returns a line without its ending, or nothing if there is no such line.
Str source_text_line(SourceText *text, StringId file, uint32_t line);

// The same, less its indentation.
Str source_text_trimmed(SourceText *text, StringId file, uint32_t line);

void source_text_free(SourceText *text);
