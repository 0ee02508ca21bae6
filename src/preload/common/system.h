// System calls that touch neither errno nor any other thread-local state.
#pragma once
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))

// Returns minus the error number on failure.
static inline long system_call(long number, const uintptr_t arguments[6]) {
  register uintptr_t fourth __asm__("r10") = arguments[3];
  register uintptr_t fifth __asm__("r8") = arguments[4];
  register uintptr_t sixth __asm__("r9") = arguments[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                     "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
}

#define SYSTEM_CALL(number, ...) system_call(number, (const uintptr_t[6]){__VA_ARGS__})
#define WORD(pointer) ((uintptr_t)(pointer))
