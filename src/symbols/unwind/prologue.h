// What a function's first instructions tell of its frame.
#pragma once
#include "symbols/elf_file.h"

// The bytes that the x86 function at `entry` takes below its frame pointer before it first
// branches. Only alloca, alignment and pushed arguments add to that. 0 if it is unknown.
uint64_t prologue_frame_size(const ElfFile *file, uint64_t entry);
