#include "record/heap/attach/borrowed_thread.h"

#include "base/memory.h"
#include "base/processor.h"
#include "record/traced.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
  RED_ZONE = 128,
  STACK_ALIGNMENT = 16,
  SYSTEM_CALL_STOP = SIGTRAP | 0x80,
  EVENT_SHIFT = 16,
  DIRECTION_FLAG = 1 << 10,
  RESTART_UNLESS_HANDLED = 514, // The kernel's ERESTARTNOHAND.
};

static bool await_stop(pid_t id, int *status) {
  return waitpid(id, status, __WALL) == id && WIFSTOPPED(*status);
}

// Some calls, such as epoll_wait, give up at any stop. They start again instead, with their whole
// timeout.
static void undo_interruption(BorrowedThread *thread) {
  if (traced_was_waiting(thread->id, &thread->saved) && (int)thread->saved.rax == -EINTR)
    thread->saved.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
}

bool borrowed_thread_take(BorrowedThread *thread, pid_t id) {
  *thread = (BorrowedThread){.id = id};
  int status;
  if (ptrace(PTRACE_SEIZE, id, NULL, (void *)PTRACE_O_TRACESYSGOOD) != 0 ||
      ptrace(PTRACE_INTERRUPT, id, NULL, NULL) != 0 || !await_stop(id, &status))
    return false;
  bool is_event = status >> EVENT_SHIFT == PTRACE_EVENT_STOP;
  if (!is_event || WSTOPSIG(status) != SIGTRAP ||
      ptrace(PTRACE_GETREGS, id, NULL, &thread->saved) != 0) {
    ptrace(PTRACE_DETACH, id, NULL, (void *)(uintptr_t)(is_event ? 0 : WSTOPSIG(status)));
    errno = EAGAIN;
    return false;
  }
  undo_interruption(thread);
  thread->stack_pointer = thread->saved.rsp - RED_ZONE;
  return true;
}

// Its own handlers must not run on top of our calls.
static bool put_state_aside(BorrowedThread *thread) {
  struct iovec state = {thread->vector_state, sizeof thread->vector_state};
  uint64_t all = UINT64_MAX;
  if (!thread->vector_state_size &&
      ptrace(PTRACE_GETREGSET, thread->id, (void *)NT_X86_XSTATE, &state) == 0 &&
      ptrace(PTRACE_GETSIGMASK, thread->id, (void *)sizeof all, &thread->saved_mask) == 0 &&
      ptrace(PTRACE_SETSIGMASK, thread->id, (void *)sizeof all, &all) == 0)
    thread->vector_state_size = state.iov_len;
  return thread->vector_state_size != 0;
}

uint64_t borrowed_thread_push(BorrowedThread *thread, Str text) {
  size_t count = (text.size / STACK_ALIGNMENT + 1) * STACK_ALIGNMENT / sizeof(void *);
  AUTO_FREE void **words = memory_new(count, sizeof *words);
  memcpy(words, text.data, text.size);
  thread->stack_pointer -= thread->stack_pointer % STACK_ALIGNMENT + count * sizeof *words;
  for (size_t i = 0; i < count; i++)
    if (ptrace(PTRACE_POKEDATA, thread->id, (void **)thread->stack_pointer + i, words[i]) != 0)
      return 0;
  return thread->stack_pointer;
}

// With all else blocked, a signal is a stop, which is passed on, or a fault, which ends the call.
static bool run_to_system_call(BorrowedThread *thread, struct user_regs_struct *registers) {
  for (uintptr_t signal = 0;;) {
    int status;
    if (ptrace(PTRACE_SYSCALL, thread->id, NULL, (void *)signal) != 0 ||
        !await_stop(thread->id, &status))
      return false;
    if (WSTOPSIG(status) == SYSTEM_CALL_STOP)
      return ptrace(PTRACE_GETREGS, thread->id, NULL, registers) == 0;
    signal = status >> EVENT_SHIFT ? 0 : (uintptr_t)WSTOPSIG(status);
    if (signal && signal != SIGSTOP)
      return false;
  }
}

bool borrowed_thread_call(BorrowedThread *thread, uint64_t trap, uint64_t function,
                          const uint64_t arguments[CALL_ARGUMENTS], uint64_t *result) {
  uint64_t top = thread->stack_pointer - thread->stack_pointer % STACK_ALIGNMENT;
  struct user_regs_struct registers = thread->saved;
  registers.rip = function;
  registers.rsp = top - sizeof trap;
  registers.rdi = arguments[0];
  registers.rsi = arguments[1];
  registers.rdx = arguments[2];
  registers.orig_rax = UINT64_MAX; // No system call is to be restarted.
  registers.eflags &= ~(uint64_t)DIRECTION_FLAG;
  if (!put_state_aside(thread) ||
      ptrace(PTRACE_POKEDATA, thread->id, (void *)registers.rsp, (void *)trap) != 0 ||
      ptrace(PTRACE_SETREGS, thread->id, NULL, &registers) != 0)
    return false;
  do
    if (!run_to_system_call(thread, &registers))
      return false;
  while (registers.rip != trap + SYSTEM_CALL_SIZE || registers.rsp != top);
  // The result is about to be taken for the number of a system call.
  *result = registers.orig_rax;
  registers.orig_rax = SYS_getpid;
  return ptrace(PTRACE_SETREGS, thread->id, NULL, &registers) == 0 &&
         run_to_system_call(thread, &registers);
}

// The kernel restarts a call only on the way back from a stop of this kind.
void borrowed_thread_return(BorrowedThread *thread) {
  int status = 0;
  ptrace(PTRACE_SETREGS, thread->id, NULL, &thread->saved);
  if (thread->vector_state_size) {
    ptrace(PTRACE_SETREGSET, thread->id, (void *)NT_X86_XSTATE,
           &(struct iovec){thread->vector_state, thread->vector_state_size});
    if (ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL) == 0 &&
        ptrace(PTRACE_CONT, thread->id, NULL, NULL) == 0)
      await_stop(thread->id, &status);
    ptrace(PTRACE_SETSIGMASK, thread->id, (void *)sizeof thread->saved_mask, &thread->saved_mask);
  }
  ptrace(PTRACE_DETACH, thread->id, NULL,
         (void *)(uintptr_t)(status >> EVENT_SHIFT ? 0 : WSTOPSIG(status)));
}
