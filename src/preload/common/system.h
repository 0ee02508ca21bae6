// System calls that touch neither errno nor any other thread-local state.
#pragma once
#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))

// Returns minus the error number on failure.
static inline long system_call(long number, const uintptr_t arguments[6]) {
#ifdef __aarch64__
  register uintptr_t first __asm__("x0") = arguments[0], second __asm__("x1") = arguments[1],
                           third __asm__("x2") = arguments[2], fourth __asm__("x3") = arguments[3],
                           fifth __asm__("x4") = arguments[4], sixth __asm__("x5") = arguments[5];
  register long call __asm__("x8") = number;
  __asm__ volatile("svc 0"
                   : "+r"(first)
                   : "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth), "r"(call)
                   : "memory");
  return (long)first;
#else
  register uintptr_t fourth __asm__("r10") = arguments[3];
  register uintptr_t fifth __asm__("r8") = arguments[4];
  register uintptr_t sixth __asm__("r9") = arguments[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                     "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
#endif
}

#define SYSTEM_CALL(number, ...) system_call(number, (const uintptr_t[6]){__VA_ARGS__})
#define WORD(pointer) ((uintptr_t)(pointer))

#define SYSTEM_OPEN(path) SYSTEM_CALL(SYS_openat, AT_FDCWD, WORD(path), O_RDONLY | O_CLOEXEC)
#define SYSTEM_STAT(path, status) SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, WORD(path), WORD(status))
#define SYSTEM_ACCESS(path, mode) SYSTEM_CALL(SYS_faccessat, AT_FDCWD, WORD(path), mode)
