// Keeps the shadow stack in step when control goes where no call or plain return
// would take it: longjmp, exceptions, coroutines and the end of a signal handler.
// Each takes the thread with its registers and `pc` already at the target, and
// sets its `function`. They need the lock.
#pragma once
#include "translator/guest/shadow.h"

// For a return that translated code could not match. It read its address at `stack_pointer`.
// There is no `site` if that was right for the top frame, and only the address was not.
void transfer_return(Thread *thread, CallSite site, uint64_t stack_pointer);

void transfer_jump(Thread *thread, CallSite site);

// `frame_end` is the stack pointer with which the program called sigreturn.
void transfer_end_signal(Thread *thread, uint64_t frame_end);
