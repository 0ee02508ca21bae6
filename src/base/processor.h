// What recorders and agents know of the processor that they are built for. What is read from files
// never depends on it.
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#if defined(__x86_64__)
#define PROCESSOR_NAME "x86-64"
#define PROCESSOR_SYSTEM_CALL "\x0f\x05"
#define PROCESSOR_OLDEST_GLIBC "GLIBC_2.2.5"
#define PROCESSOR_ADDRESS_MASK UINT64_MAX
#define PROCESSOR_PERF_REGISTERS UINT64_C(0xff01ff) // rax to rsp, the program counter, r8 to r15.
enum {
  PROCESSOR_ELF_MACHINE = EM_X86_64,
  PROCESSOR_HAS_TRANSLATOR = true,
  PROCESSOR_CALLS_PUSH = true,
  PROCESSOR_REGISTER_COUNT = 16,
  DWARF_FRAME_POINTER = 6,
  DWARF_STACK_POINTER = 7,
  DWARF_RETURN_ADDRESS = 16,
  RELOCATION_OF_CALL = R_X86_64_JUMP_SLOT,
  RELOCATION_OF_ADDRESS = R_X86_64_GLOB_DAT,
  RELOCATION_OF_VARIABLE = R_X86_64_64,
  LARGEST_PAGE = 4096,
};

// Earlier instructions finish first.
static inline uint64_t processor_time_stamp(void) {
  return __builtin_ia32_rdtscp(&(unsigned){0});
}
#elif defined(__aarch64__)
#define PROCESSOR_NAME "AArch64"
#define PROCESSOR_SYSTEM_CALL "\x01\x00\x00\xd4"
#define PROCESSOR_OLDEST_GLIBC "GLIBC_2.17"
#define PROCESSOR_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)   // A return address may be signed.
#define PROCESSOR_PERF_REGISTERS ((UINT64_C(1) << 33) - 1) // x0 to x30, sp, the program counter.
enum {
  PROCESSOR_ELF_MACHINE = EM_AARCH64,
  PROCESSOR_HAS_TRANSLATOR = false,
  PROCESSOR_CALLS_PUSH = false,
  PROCESSOR_REGISTER_COUNT = 32,
  DWARF_FRAME_POINTER = 29,
  DWARF_STACK_POINTER = 31,
  DWARF_RETURN_ADDRESS = 30,
  RELOCATION_OF_CALL = R_AARCH64_JUMP_SLOT,
  RELOCATION_OF_ADDRESS = R_AARCH64_GLOB_DAT,
  RELOCATION_OF_VARIABLE = R_AARCH64_ABS64,
  LARGEST_PAGE = 65536,
};

static inline uint64_t processor_time_stamp(void) {
  uint64_t ticks;
  __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
  return ticks;
}
#else
#error "quern records on x86-64 and AArch64"
#endif

enum { SMALLEST_PAGE = 4096, SYSTEM_CALL_SIZE = sizeof PROCESSOR_SYSTEM_CALL - 1 };

// As it was before the call of the function that this stands in.
#if defined(__aarch64__) && defined(__clang__)
#define CALLERS_STACK_POINTER ((uintptr_t)__builtin_sponentry())
#else
#define CALLERS_STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())
#endif

static inline uintptr_t page_size(void) {
  return LARGEST_PAGE > (int)SMALLEST_PAGE ? (uintptr_t)getpagesize() : SMALLEST_PAGE;
}

static inline uintptr_t page_start(uintptr_t address) {
  return address & -page_size();
}
