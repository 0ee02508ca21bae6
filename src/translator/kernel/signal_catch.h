// Our one signal handler. It never runs the program's: it makes the signal pending,
// and brings the thread to the translator with the program's state whole.
//
//   a fault in translated code   is traced back to the start of its instruction
//   between two instructions     the thread leaves at once
//   within our own sequences     the rest is interpreted, or else single-stepped
//   in the translator            a system call that has not begun is cancelled
#pragma once
#include "translator/guest/thread.h"

void signal_catch(int number, siginfo_t *info, void *context);

// Makes a fault pending that the processor would have raised at the thread's `pc`.
// Returns false, having done nothing, if a signal is pending already.
bool signal_raise_fault(Thread *thread, int number, int code, uint64_t address);

// With five levels of page tables, as with four, the highest eight bits must agree.
static inline bool is_canonical_address(uint64_t address) {
  uint8_t highest = address >> 56;
  return highest == 0 || highest == UINT8_MAX;
}
