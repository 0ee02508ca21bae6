// For -pg: a helper with two callers, a cycle, recursion and an indirect call. The argument is the
// CPU time in milliseconds that each of the three rounds of work takes at least.
#include <stdlib.h>
#include <time.h>

#define FUNCTION __attribute__((noinline)) static

static volatile long sum;
static long round_ms;

// A macro, so that the time is the function's own.
#define SPIN(part)                                                                                 \
  for (clock_t end = clock() + round_ms * CLOCKS_PER_SEC / 1000 / (part); clock() < end;)          \
    for (int i = 0; i < 200000; i++)                                                               \
  sum += i

FUNCTION void helper(void) {
  SPIN(8);
}

FUNCTION void rare(void) {
  helper();
  sum++;
}

FUNCTION void often(void) {
  for (int i = 0; i < 7; i++)
    helper();
  sum++;
}

FUNCTION void odd(int depth);

FUNCTION void even(int depth) {
  SPIN(6);
  if (depth)
    odd(depth - 1);
  sum++;
}

FUNCTION void odd(int depth) {
  SPIN(6);
  even(depth - 1);
  sum++;
}

FUNCTION void descend(int depth) {
  SPIN(5);
  if (depth)
    descend(depth - 1);
  sum++;
}

static void (*volatile indirect)(int) = descend;

int main(int count, char **arguments) {
  round_ms = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
  rare();
  often();
  even(4);
  indirect(4);
  return 0;
}
