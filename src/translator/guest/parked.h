// The shadow stacks of coroutines that are not running, shared by all threads.
// Past a limit the oldest are dropped; such a coroutine resumes as a new stack.
// Needs the lock.
#pragma once
#include "translator/guest/shadow.h"

// Moves the thread's frames here, and leaves its shadow stack empty.
void parked_add(Thread *thread);

// If a parked stack is the one that `stack_pointer` lies in, makes it the
// thread's, and parks the one that it had.
bool parked_switch(Thread *thread, uint64_t stack_pointer, uint64_t target);

// shadow_keep, for every parked stack.
void parked_keep(void);
