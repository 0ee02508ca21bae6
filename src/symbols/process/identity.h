// What a recording says of the builds that it ran, and where perf keeps copies of them.
#pragma once
#include "base/map.h"
#include "base/strings.h"

// Zeroed, it knows nothing.
typedef struct {
  Strings strings;
  Map build_ids; // By path.
  StringId kernel_release;
  bool is_live; // The recording is being made here and now.
} Identity;

typedef enum { HOST_UNKNOWN, HOST_SAME_RELEASE, HOST_OTHER_RELEASE } Host;

void identity_free(Identity *identity);

// Returns a lasting copy of `text`, up to its first NUL. Equal texts have the same address.
const char *identity_keep(Identity *identity, Str text);

// Likewise for raw bytes, in hexadecimal. One of only zeroes is empty.
const char *identity_keep_build_id(Identity *identity, Str bytes);

void identity_set_build_id(Identity *identity, Str path, Str bytes);

// Returns `own` unless it is empty, and otherwise what was set for `path`, if anything.
const char *identity_build_id(Identity *identity, const char *path, const char *own);

// Compares the recording's kernel with the one that we run on.
Host identity_host(const Identity *identity);

// perf pads or cuts a build id to 20 bytes.
bool build_id_matches(const char *recorded, const char *actual);

// Where perf's cache would keep a build's `member`: "elf", "vdso" or "kallsyms". The caller frees
// it.
char *build_id_cache_path(const char *build_id, const char *member);
