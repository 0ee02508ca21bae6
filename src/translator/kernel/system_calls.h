// Makes the program's system calls. Most go straight to the kernel; those that
// would reach the translator's own state, or lose control of the program, do not.
#pragma once
#include "translator/cache/exits.h"

// Counts the exit, and leaves the thread at its `pc`. Returns true if that is simply
// the next instruction, and the exit is still there after any flush.
bool system_calls_run(Thread *thread, const Exit *exit);
