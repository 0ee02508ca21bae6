#include "record/traced.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#ifdef __aarch64__
const Machine *traced_machine(bool is_32_bit) {
  return is_32_bit ? NULL : &MACHINE_AARCH64;
}

bool traced_read(pid_t thread, struct user_regs_struct *saved) {
  struct iovec room = {saved, sizeof *saved};
  return ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &room) == 0 &&
         room.iov_len == sizeof *saved;
}

// The kernel has already moved a call that it will restart back to its instruction.
bool traced_was_waiting(pid_t thread, const struct user_regs_struct *saved) {
  uint64_t call = saved->pc - ((int)saved->regs[0] == -EINTR ? SYSTEM_CALL_SIZE : 0);
  long code = ptrace(PTRACE_PEEKTEXT, thread, (void *)call, NULL);
  return !memcmp(&code, PROCESSOR_SYSTEM_CALL, SYSTEM_CALL_SIZE);
}

Registers traced_registers(const struct user_regs_struct *saved) {
  Registers registers;
  registers_from_perf(&registers, &MACHINE_AARCH64, PROCESSOR_PERF_REGISTERS, saved);
  return registers;
}

uint64_t traced_thread_pointer(pid_t thread, const struct user_regs_struct *saved) {
  (void)saved;
  uint64_t pointer = 0;
  ptrace(PTRACE_GETREGSET, thread, (void *)NT_ARM_TLS, &(struct iovec){&pointer, sizeof pointer});
  return pointer;
}
#else
const Machine *traced_machine(bool is_32_bit) {
  return is_32_bit ? &MACHINE_I386 : &MACHINE_X86_64;
}

bool traced_read(pid_t thread, struct user_regs_struct *saved) {
  return ptrace(PTRACE_GETREGS, thread, NULL, saved) == 0;
}

enum { I386_CODE_SEGMENT = 0x23 };

// What the kernel leaves in the result of a call that it will restart.
enum { FIRST_RESTART_CODE = 512, LAST_RESTART_CODE = 516 };

bool traced_was_waiting(pid_t thread, const struct user_regs_struct *saved) {
  (void)thread;
  int code = -(int)saved->rax;
  return (int)saved->orig_rax >= 0 &&
         (code == EINTR || (code >= FIRST_RESTART_CODE && code <= LAST_RESTART_CODE));
}

Registers traced_registers(const struct user_regs_struct *saved) {
  const uint64_t words[] = {saved->rax, saved->rbx, saved->rcx, saved->rdx, saved->rsi, saved->rdi,
                            saved->rbp, saved->rsp, saved->rip, saved->r8,  saved->r9,  saved->r10,
                            saved->r11, saved->r12, saved->r13, saved->r14, saved->r15};
  Registers registers;
  registers_from_perf(&registers, traced_machine(saved->cs == I386_CODE_SEGMENT),
                      PROCESSOR_PERF_REGISTERS, words);
  return registers;
}

uint64_t traced_thread_pointer(pid_t thread, const struct user_regs_struct *saved) {
  (void)thread;
  return saved->fs_base;
}
#endif
