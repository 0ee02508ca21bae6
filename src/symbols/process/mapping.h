// A range of a process's addresses, and the file whose code lies there.
#pragma once
#include "base/str.h"

#include <stdint.h>

typedef struct {
  uint64_t start, size;
  uint64_t offset; // In the file. For "[kernel.kallsyms]_text", the address of that symbol.
  Str path;        // As the kernel or perf gives it: "/bin/sh", "//anon", "[vdso]".
  Str build_id;    // Raw bytes, which may be padded with zeroes to 20; empty if unknown.
  uint64_t inode;  // 0 if unknown.
  // The very file, where a recorder has opened it, or else 0. It stays open and the recorder's.
  int descriptor;
} Mapping;
