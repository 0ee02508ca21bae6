// New threads and processes. A thread, or a vfork child, shares the code cache and
// journal and has an area of its own. A forked child has copies of both, counts
// from zero, and keeps the frames that were open.
#pragma once
#include "translator/guest/thread.h"

// fork, vfork, clone or clone3.
int64_t clone_run(Thread *thread, const SystemCall *call);
