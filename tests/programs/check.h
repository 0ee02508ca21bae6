// Test programs check their own results, and end with status 1 and the reason if one is wrong.
#pragma once
#include <stdio.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0                                                                           \
               : (dprintf(STDERR_FILENO, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition),   \
                  _exit(1)))

// Keeps a function, its name and every call of it.
#ifdef __clang__
#define KEEP __attribute__((noinline, used))
#else
#define KEEP __attribute__((noipa))
#endif
