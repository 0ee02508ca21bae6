// Opens the files of a process's code while it still maps them, so that they have their names even
// if they are deleted, rebuilt, or in another mount namespace. Threads may share it.
#pragma once
#include "base/vec.h"
#include "symbols/process/mapping.h"

typedef struct CodeFiles CodeFiles;
typedef VEC(Mapping) Mappings;

CodeFiles *code_files_new(void);
void code_files_free(CodeFiles *files);

// Gives the mapping a descriptor where it can, and a path that lasts and is this file's alone.
void code_files_open(CodeFiles *files, uint32_t process_id, Mapping *mapping);

// The executable mappings in the text of /proc/PID/maps, opened, with the program's first.
Mappings code_files_list(CodeFiles *files, uint32_t process_id, Str maps);

// The same for the mappings that a process has now.
Mappings code_files_list_live(CodeFiles *files, uint32_t process_id);
