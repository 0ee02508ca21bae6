// Preloads the library into the programs that this one starts.
#pragma once
#include "preload/common/preloading.h"

// Call it while there is one thread. It does nothing if the C library's code cannot be changed.
void exec_hook_install(const Preloading *preloading);

// From here on, programs are started as they were asked for.
void exec_hook_retire(void);
