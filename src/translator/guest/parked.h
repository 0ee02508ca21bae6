// The shadow stacks of coroutines that are not running, shared by all threads.
// Past a limit the oldest are dropped; such a coroutine resumes as a new stack.
// Needs the lock.
#pragma once
#include "translator/guest/shadow.h"

// Moves the thread's frames here, and leaves its shadow stack empty.
void parked_add(Thread *thread);

// For a thread that makes a call on another stack, such as a scheduler's. The call
// may return, or any thread may resume the stack that was left.
void parked_add_copy(Thread *thread);

// If a parked stack is the one that `stack_pointer` lies in, makes it the
// thread's, and parks the one that it had.
bool parked_switch(Thread *thread, uint64_t stack_pointer, uint64_t target);

// The same for a stack that has been moved to another address. A goroutine's grows during a call
// on another stack, and may shrink again at any time while it waits.
bool parked_follow_move(Thread *thread, uint64_t stack_pointer, uint64_t target);

// shadow_keep, for every parked stack.
void parked_keep(void);
