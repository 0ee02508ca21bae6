// A runtime that describes its code in a jitdump may put another function where one
// has been. It is noticed when a call finds the old function's first block changed.
// Needs the lock.
#pragma once
#include "translator/cache/exits.h"

// For an EXIT_CHANGED_CODE. If it is such a call, makes it a call to a new function,
// leaves the thread there at its `pc`, and returns true.
bool new_code_takes_call(Thread *thread, const Exit *exit);
