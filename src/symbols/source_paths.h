// Paths of source files as the profile holds them, and whether the files still
// are what was compiled.
#pragma once
#include "base/map.h"
#include "model/profile.h"

#include <time.h>

// The source files of one binary. Set the first two fields and zero the rest.
typedef struct {
  Profile *profile;
  struct timespec built;
  Map seen;
  VEC(StringId) changed;
} SourcePaths;

// Whether the file came with the system, and not from the user's own work.
bool path_is_system(const char *path);

// Normalises and interns `path`. `md5`, if not null, is that of the text that was compiled.
StringId source_paths_add(SourcePaths *paths, const char *path, const uint8_t *md5);

// Warns of the files that changed after `binary_path` was built, and frees `paths`.
void source_paths_finish(SourcePaths *paths, const char *binary_path);
