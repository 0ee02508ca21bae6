// The profile files of one process. With the name OUT, the last dump goes to OUT and earlier ones
// to OUT.1, OUT.2 and so on. Threads that are kept apart add -01, -02.
#pragma once
#include "model/profile.h"
#include "record/valgrind/options.h"

#include <sys/types.h>

typedef struct {
  const ValgrindOptions *options;
  char *path, *command;
  pid_t process_id;
  uint32_t dump_count;
  uint32_t next_name_id; // In a file of combined dumps; 0 until that is begun.
  Values totals;         // Of all dumps so far.
} DumpFiles;

// Takes a restyled profile. `trigger` is a line such as "Trigger: Client Request", and is null for
// the last dump.
bool dump_files_write(DumpFiles *files, const Profile *profile, const char *trigger, Error *error);

// Makes an empty file, or empties the one that is there.
bool dump_files_clear(const char *path, Error *error);

void dump_files_free(DumpFiles *files);
