// The registers of a thread that ptrace has stopped, and the machine that they are of.
#pragma once
#include "base/processor.h"
#include "symbols/unwind/registers.h"

#include <sys/types.h>
#include <sys/user.h>

// Of a process on this computer. Null if it cannot be unwound.
const Machine *traced_machine(bool is_32_bit);

bool traced_read(pid_t thread, struct user_regs_struct *saved);

// Whether the stop broke into a system call that was blocked.
bool traced_was_waiting(pid_t thread, const struct user_regs_struct *saved);

Registers traced_registers(const struct user_regs_struct *saved);

// The address of the C library's descriptor of the thread, or one just past it.
uint64_t traced_thread_pointer(pid_t thread, const struct user_regs_struct *saved);
