// Has a thread of another process call functions for us, and then go on as if nothing had happened.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum { LARGEST_VECTOR_STATE = 16 << 10, CALL_ARGUMENTS = 3 };

typedef struct {
  pid_t id;
  struct user_regs_struct saved;
  uint64_t saved_mask, stack_pointer;
  size_t vector_state_size; // 0 until the thread is first used.
  char vector_state[LARGEST_VECTOR_STATE];
} BorrowedThread;

// Stops the thread. On failure errno says why; EAGAIN means that it stopped for another reason.
bool borrowed_thread_take(BorrowedThread *thread, pid_t id);

// Puts the text on its stack, with a NUL, and returns its address; 0 on failure.
uint64_t borrowed_thread_push(BorrowedThread *thread, Str text);

// `trap` is the address of any `syscall` instruction, to which the function returns.
bool borrowed_thread_call(BorrowedThread *thread, uint64_t trap, uint64_t function,
                          const uint64_t arguments[CALL_ARGUMENTS], uint64_t *result);

void borrowed_thread_return(BorrowedThread *thread);
