// The registers of the code that a signal interrupted.
#pragma once
#include "base/processor.h"

#include <ucontext.h>

#ifdef __aarch64__
static inline uint64_t interrupted_pc(const ucontext_t *context) {
  return context->uc_mcontext.pc;
}

static inline uint64_t interrupted_register(const ucontext_t *context, unsigned dwarf_number) {
  return dwarf_number == DWARF_STACK_POINTER ? context->uc_mcontext.sp
                                             : context->uc_mcontext.regs[dwarf_number];
}
#else
static inline uint64_t interrupted_pc(const ucontext_t *context) {
  return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline uint64_t interrupted_register(const ucontext_t *context, unsigned dwarf_number) {
  static const int PLACES[PROCESSOR_REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  return (uint64_t)context->uc_mcontext.gregs[PLACES[dwarf_number]];
}
#endif
