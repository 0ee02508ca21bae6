// Next to nothing but calls and returns: the worst case for counting them.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static long fib(long n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int argc, char **argv) {
  printf("%ld\n", fib(argc > 1 ? strtol(argv[1], NULL, 10) : 0));
}
