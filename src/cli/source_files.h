// Finds on disk the source files that a profile does not hold.
#pragma once
#include "analysis/view.h"
#include "cli/sharing.h"

typedef struct {
  char **folders;     // From --source-dir; a list for g_strfreev(), or null.
  int64_t recorded_s; // A file that changed later earns a warning,
  View *view;         // which goes here.
  Sharing *sharing;   // Null unless the source is to be passed on.
  VEC(char *) texts;
} SourceFiles;

// A SourceFinder for a SourceFiles. Tries ever shorter ends of the path in each folder, then
// the path itself.
Str source_files_find(void *context, Str path);

void source_files_free(SourceFiles *files);
