// Builds each kind of stack frame once, between two breakpoints. Each `visit` touches a new page.
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static

enum { PAGE_SIZE = 4096, PAGE_COUNT = 64, SIGNAL_STACK_SIZE = 64 * 1024 };

static volatile char pages[PAGE_COUNT][PAGE_SIZE];
static volatile int visits, size = 100;

FUNCTION void visit(volatile char *local) {
  pages[++visits][0] = *local = 1;
}

FUNCTION void grown(void) {
  visit(alloca(size));
  size++;
}

// gcc finds this one's frame with a DWARF expression.
FUNCTION void realigned(void) {
  _Alignas(128) char aligned[8];
  visit(aligned);
  visit(alloca(size));
  grown();
  size++;
}

FUNCTION void recursive(int depth) {
  if (depth)
    recursive(depth - 1);
  else
    realigned();
  size++;
}

FUNCTION int compare(const void *first, const void *second) {
  visit(&(char){0});
  return *(const int *)first - *(const int *)second;
}

FUNCTION void handler(int number) {
  grown();
  size += number;
}

FUNCTION void interrupted(void) {
  static char room[SIGNAL_STACK_SIZE];
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
  kill(getpid(), SIGUSR1);
  kill(getpid(), SIGUSR2);
  size++;
}

FUNCTION _Noreturn void finish(int is_traced) {
  visit(&(char){0});
  if (is_traced)
    __asm__("int3");
  _exit(0);
}

// Its call of `finish` is its last instruction.
int main(int count, char **arguments) {
  (void)arguments;
  if (count > 1)
    __asm__("int3");
  recursive(2);
#ifndef OWN_CODE_ONLY
  qsort((int[]){2, 1}, 2, sizeof(int), compare);
  // A 32-bit program makes its system calls through a vDSO that a 64-bit one cannot see.
  if (sizeof(long) == 8)
    interrupted();
#endif
  finish(count > 1);
}
