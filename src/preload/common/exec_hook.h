// Preloads the library into the programs that this one starts.
#pragma once
#include "preload/common/preloading.h"

// May execute the program in another way, and returns if it does not.
typedef void ExecDetour(const char *path, char *const *arguments, char *const *environment);

// posix_spawn's child has 32 KiB of stack to spare.
enum { EXEC_MOST_VARIABLES = 2000 };

// `detour` may be null. Call it while there is one thread. It does nothing if the C library's code
// cannot be changed.
void exec_hook_install(const Preloading *preloading, ExecDetour *detour);

// From here on, programs are started as they were asked for.
void exec_hook_retire(void);
