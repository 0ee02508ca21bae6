// Grows and shrinks the heap with brk, as malloc does.
#include "check.h"

#include <stdint.h>
#include <string.h>

enum { PAGE = 4096, SIZE = 32 << 20 };

int main(void) {
  char *start = sbrk(0);
  start += PAGE - (uintptr_t)start % PAGE;
  for (int round = 0; round < 2; round++) {
    CHECK(brk(start + SIZE) == 0 && sbrk(0) == start + SIZE);
    CHECK(start[0] == 0 && start[SIZE - 1] == 0);
    memset(start, 1, SIZE);
    CHECK(brk(start) == 0);
  }
}
