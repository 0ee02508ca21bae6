#include "record/traced.h"

#include <errno.h>

enum { I386_CODE_SEGMENT = 0x23 };

// What the kernel leaves in the result of a call that it will restart.
enum { FIRST_RESTART_CODE = 512, LAST_RESTART_CODE = 516 };

bool traced_was_waiting(const struct user_regs_struct *saved) {
  int code = -(int)saved->rax;
  return (int)saved->orig_rax >= 0 &&
         (code == EINTR || (code >= FIRST_RESTART_CODE && code <= LAST_RESTART_CODE));
}

Registers traced_registers(const struct user_regs_struct *saved) {
  const uint64_t words[] = {saved->rax, saved->rbx, saved->rcx, saved->rdx, saved->rsi, saved->rdi,
                            saved->rbp, saved->rsp, saved->rip, saved->r8,  saved->r9,  saved->r10,
                            saved->r11, saved->r12, saved->r13, saved->r14, saved->r15};
  Registers registers;
  registers_from_perf(&registers, saved->cs == I386_CODE_SEGMENT ? &MACHINE_I386 : &MACHINE_X86_64,
                      PERF_GENERAL_REGISTERS, words);
  return registers;
}
