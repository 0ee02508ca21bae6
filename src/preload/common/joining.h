// An agent's first step in each program.
#pragma once
#include "preload/common/preloading.h"

// Takes our variables out of the environment, and attaches the recorder's shared memory, which has
// that size and starts with a Preloading. Returns null where the agent is to stay idle.
void *joining_attach(char **environment, size_t size);

// The second half of that. `place` is null, or earlier shared memory to be replaced.
void *joining_attach_id(int id, size_t size, void *place);

// 0 if there is no such file.
uint64_t joining_inode(const char *path);
