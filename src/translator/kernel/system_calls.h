// Makes the program's system calls. Most go straight to the kernel; those that
// would reach the translator's own state, or lose control of the program, do not.
#pragma once
#include "translator/cache/exits.h"

// With the thread's `pc` after the instruction at `exit`. Counts the exit.
void system_calls_run(Thread *thread, const Exit *exit);
