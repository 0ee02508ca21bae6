// Finds separate debug files where GDB does. The roots searched are those in
// $QUERN_DEBUG_PATH, then /usr/lib/debug.
#pragma once
#include "symbols/elf_file.h"

// Looks by build id, then by debug link; returns null if nothing matches. A file
// that the link names but that is of another build is reported in `mismatch`,
// which the caller frees.
ElfFile *debug_file_find(const ElfFile *binary, char **mismatch);

ElfFile *debug_file_find_by_build_id(const char *build_id);

// Finds the file that dwz moved the shared part of `debug` to.
ElfFile *debug_file_find_shared(const ElfFile *debug, const char *name, const char *build_id);
