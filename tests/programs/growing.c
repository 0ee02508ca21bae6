// A function of each class of growth, for the size that is its argument.
#include <stdlib.h>

static volatile long sink;

// Each function has a loop of its own, so that the cost is its self cost.
#define SPENDS(name, rounds)                                                                       \
  __attribute__((noinline)) void name(long n) {                                                    \
    (void)n;                                                                                       \
    for (long left = (rounds); left > 0; left--)                                                   \
      sink++;                                                                                      \
  }

static long bits(long n) {
  return 63 - __builtin_clzl(n);
}

// clang-format off
SPENDS(fixed, 300000)
SPENDS(logarithmic, 100 * bits(n))
SPENDS(linear, 2000 * n)
SPENDS(linear_after_much, 500000 + 10 * n)
SPENDS(sorting, 20 * n * bits(n))
SPENDS(square, n * n)
SPENDS(square_among_linear, n * n / 4 + 200 * n)
SPENDS(between, (long)(20 * n * __builtin_sqrt((double)n)))
SPENDS(uneven, bits(n) % 2 ? 1000 : 9000)
SPENDS(cube, n * n * n / 64)
// clang-format on

int main(int count, char **arguments) {
  long n = strtol(arguments[1], NULL, 10);
  fixed(n);
  logarithmic(n);
  linear(n);
  linear_after_much(n);
  sorting(n);
  square(n);
  square_among_linear(n);
  between(n);
  uneven(n);
  if (count > 2)
    cube(n);
}
