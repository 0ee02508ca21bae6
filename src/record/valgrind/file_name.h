// Valgrind's patterns for the names of files: %p, %n, %q{VARIABLE} and %%.
#pragma once
#include "base/error.h"

#include <sys/types.h>

// What a process's names depend on. A forked child takes it over, with its own id.
typedef struct {
  pid_t process_id;
  char *folder;
  char **environment;
  unsigned sequence; // The last value of %n.
} NameOrigin;

// For a process that has just begun a program. Where it hides from /proc, ours stand in.
NameOrigin name_origin_of(pid_t process_id);
NameOrigin name_origin_inherit(const NameOrigin *parent, pid_t process_id);
void name_origin_free(NameOrigin *origin);

// Returns an absolute path for g_free(), or null with an error.
char *file_name_expand(const char *pattern, NameOrigin *origin, Error *error);
