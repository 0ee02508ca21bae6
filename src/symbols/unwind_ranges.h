// The code that each entry of .eh_frame describes. Stripping leaves this table.
#pragma once
#include "symbols/elf_file.h"

typedef struct {
  uint64_t start;
  uint32_t size;
  bool is_fragment; // It starts with a frame already built, so no call leads there.
} UnwindRange;

typedef VEC(UnwindRange) UnwindRanges; // Sorted by address.

UnwindRanges unwind_ranges_read(const ElfFile *file);
