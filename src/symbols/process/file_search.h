// Finds on this machine the very build of a file that a recording names.
#pragma once
#include "symbols/binary.h"
#include "symbols/process/identity.h"

typedef enum {
  FILE_FOUND,
  FILE_DOUBTFUL, // It is used, but there is no build id to check, and it is not the same inode.
  FILE_MISSING,
  FILE_OF_OTHER_BUILD,
  FILE_OF_OTHER_MACHINE, // A system's file that has no build id to check.
  FILE_VERDICT_COUNT,
} FileVerdict;

typedef struct {
  const char *path;
  const char *build_id;         // Empty if unknown.
  uint64_t inode, offset, size; // Of its first mapping.
  int descriptor;               // As in a Mapping.
  bool is_program;
} WantedFile;

typedef struct {
  Identity *identity;
  const char *executable; // The user's --exe, or null.
  bool has_used_executable;
} FileSearch;

// The kernel ends the path of a mapping so.
#define DELETED_MARK " (deleted)"

// The vDSO goes by these names, by the width of the process's addresses.
#define VDSO_PATH "[vdso]"
#define VDSO_32_PATH "[vdso32]"

// Returns null unless the verdict is FILE_FOUND or FILE_DOUBTFUL. The result may be a debug file.
Binary *file_search_find(FileSearch *search, const WantedFile *wanted, FileVerdict *verdict);

// Finds where the byte at `offset` of the wanted file is loaded.
bool file_search_address(const Binary *binary, const WantedFile *wanted, uint64_t offset,
                         uint64_t *address);
