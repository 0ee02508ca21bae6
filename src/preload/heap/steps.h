// The step from each return address that was met, shared by the threads without a lock. The
// recorder is told of a mapping before any address in it.
#pragma once
#include "preload/heap/frame_rules.h"
#include "preload/heap/outlet.h"

Step steps_find(Outlet *outlet, uintptr_t return_address);

// After a library was unloaded.
void steps_forget(void);
