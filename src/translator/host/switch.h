// The routines in switch.S, which cross between translated code, the translator
// and the kernel. The offsets are checked against the structures in thread.c.
#pragma once

#define AREA_THREAD 48
#define AREA_RESUME 56
#define AREA_SAVED_RSP 64
#define AREA_ADDRESS 88
#define AREA_VALUES 4096
#define THREAD_FLAGS 128
#define THREAD_PENDING_SIGNAL 136
#define THREAD_VECTOR_STATE 320
#define SAVED_VECTOR_COMPONENTS 0xe7

// Results of switch_system_call that no system call gives: a signal came first, or
// it cut the call short and asked for a restart.
#define CALL_NOT_STARTED (-1001)
#define CALL_TO_RESTART (-1002)

#ifndef __ASSEMBLER__
#include "translator/host/system.h"

typedef struct Thread Thread;

// Translated code jumps to switch_leave, which saves the program's registers in
// the Thread, calls dispatch(), and goes on at the address that it returns. With a
// signal pending it goes on in single steps. Code from switch_enter to
// switch_entered may be started again; from there to switch_end it is as good as translated.
extern const char switch_leave[], switch_enter[], switch_entered[], switch_end[];

// A shortcut jumps here with its Steps in rax, which with the flags is free. This
// calls miss_settle() or else replay_step(), and goes back in single steps if a signal is pending
// by switch_replayed. From there to switch_replay_end it is as good as translated.
extern const char switch_replay[], switch_replayed[], switch_replay_end[];

// Called on the shadow stack, with a node in eax and a callee in ecx, to give the top frame its
// node. It changes only those two registers, and treats signals as switch_replay does.
extern const char switch_find_node[], switch_found_node[], switch_find_node_end[];

// Abandons the current stack for the thread's own, and calls dispatch().
_Noreturn void switch_start(Thread *thread);

// Makes a system call for the program, unless a signal is pending. A handler that
// interrupts from the routine's start up to switch_call_instruction moves to
// switch_call_cancelled, so that no signal waits behind a call that blocks.
int64_t switch_system_call(const SystemCall *call, Thread *thread);
extern const char switch_call_instruction[], switch_call_cancelled[];

// Makes a clone call whose child has `child`'s stack, and runs thread_begin(child).
int64_t switch_clone(const SystemCall *call, Thread *child);

// Stores `value` and ends the thread, without touching its stack in between.
_Noreturn void switch_exit(uint64_t status, _Atomic uint32_t *state, uint32_t value);

// Copies memory that may be inaccessible, and returns how many bytes were not
// copied. A handler for a fault at switch_copy_instruction moves to switch_copy_done.
size_t switch_copy(void *to, const void *from, size_t size);
extern const char switch_copy_instruction[], switch_copy_done[];

void switch_return_from_signal(void);
#endif
