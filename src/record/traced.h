// The registers of a thread that ptrace has stopped.
#pragma once
#include "symbols/unwind/registers.h"

#include <sys/user.h>

// Whether the stop broke into a system call that was blocked.
bool traced_was_waiting(const struct user_regs_struct *saved);

Registers traced_registers(const struct user_regs_struct *saved);
