// Which files of this machine may go into a file that is made to be passed on.
//
// A profile from elsewhere can name any path. So a file is judged by where it really is, after
// links and "..", and only the user's own words widen what is allowed.
#pragma once
#include "base/vec.h"

#include <glib.h>
#include <stdbool.h>

typedef enum { SHARED_SOURCE, SHARED_PROGRAM } SharedKind;

typedef struct {
  SharedKind kind;
  char *path;
  const char *refusal; // Why it was left out, and how to allow it. Null if it went in.
} Verdict;

typedef struct {
  GPtrArray *folders, *files; // Real paths.
  VEC(Verdict) verdicts;
} Sharing;

#define AUTO_SHARING __attribute__((cleanup(sharing_free)))

// The lists, from --source-dir and --allow, end with a null or are null.
Sharing sharing_new(char **folders, char **files);

// Returns the real path to read, for free(), or null. A null `sharing` allows everything.
char *sharing_admit(Sharing *sharing, SharedKind kind, const char *path);

// Says on standard error what was read from disk, and what was refused.
void sharing_print(const Sharing *sharing);

void sharing_free(Sharing *sharing);
