// Keeps the shadow stack in step when control goes where no call or plain return
// would take it: longjmp, exceptions, coroutines and the end of a signal handler.
// Each takes the thread with its registers and `pc` already at the target, and
// sets its `function`. They need the lock.
#pragma once
#include "translator/cache/blocks.h"
#include "translator/guest/shadow.h"

// For a return that translated code could not match. It read its address at `stack_pointer`.
// There is no `site` if that was right for the top frame, and only the address was not.
void transfer_return(Thread *thread, CallSite site, uint64_t stack_pointer);

// Before a jump: says whether the thread could be on another stack by now.
bool transfer_may_switch(const Thread *thread, FunctionId from, uint64_t target);

void transfer_jump(Thread *thread, CallSite site);

// Says whether a call is made right after a switch to another stack.
bool transfer_is_call_elsewhere(const Thread *thread, const Block *from, uint64_t target);
void transfer_call(Thread *thread, CallSite site);

// `frame_end` is the stack pointer with which the program called sigreturn.
void transfer_end_signal(Thread *thread, uint64_t frame_end);
