// What an x86 function's instructions tell of the part of its frame below the frame pointer.
#pragma once
#include "symbols/elf_file.h"

typedef struct {
  uint32_t least_size; // What it takes before it first branches. Pushed arguments may add to that.
  bool is_known;
  bool may_grow; // By alloca or alignment.
} FrameShape;

// For the function that lies from `entry` to `end`.
FrameShape prologue_read(const ElfFile *file, uint64_t entry, uint64_t end);
