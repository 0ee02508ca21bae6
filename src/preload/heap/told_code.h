// Tells the recorder of each mapping of code, once. The translator uses this too.
#pragma once
#include "preload/heap/outlet.h"

// Call it before sending an address. Returns false if no executable mapping holds that.
bool told_code_tell(Outlet *outlet, uintptr_t address);

// After a fork, or when code may have been replaced.
void told_code_forget(void);
