// Usage: mutual_recursion N. Calls even(N), which calls odd(N - 1), and so on down to 0.
#include "check.h"

#include <stdlib.h>

KEEP static int odd(long n);

KEEP static int even(long n) {
  return n == 0 ? 1 : odd(n - 1);
}

KEEP static int odd(long n) {
  return n == 0 ? 0 : even(n - 1);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  printf("%d\n", even(strtol(argv[1], NULL, 10)));
}
