// Finds a thread that stands where it may load a library: not within the allocator or the loader,
// in no signal handler, and on its own stack with room to spare.
#pragma once
#include "record/code_files.h"
#include "record/heap/attach/borrowed_thread.h"

// Leaves that thread stopped. On failure errno says why; ETIMEDOUT means that none was found.
bool safe_point_find(pid_t process, const Mappings *mappings, BorrowedThread *thread);
