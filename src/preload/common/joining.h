// An agent's first step in each program.
#pragma once
#include "preload/common/preloading.h"

// Takes our variables out of the environment, and attaches the recorder's shared memory, which has
// that size and starts with a Preloading. Returns null where the agent is to stay idle.
void *joining_attach(char **environment, size_t size);

// 0 if there is no such file.
uint64_t joining_inode(const char *path);
