// The C library calls back: before main, from qsort, and at exit. Prints how often qsort compared.
#include "check.h"
#include "tick.h"

#include <stdlib.h>

enum { COUNT = 500 };

static int comparisons;

KEEP static int compare(const void *a, const void *b) {
  comparisons++;
  tick();
  return *(const int *)a - *(const int *)b;
}

KEEP static void sort_numbers(void) {
  int numbers[COUNT];
  for (int i = 0; i < COUNT; i++)
    numbers[i] = i * 7919 % 1009;
  qsort(numbers, COUNT, sizeof *numbers, compare);
}

KEEP __attribute__((constructor)) static void before_main(void) {
  comparisons = 0;
}

KEEP static void after_main(void) {
  printf("%d\n", comparisons);
}

int main(void) {
  atexit(after_main);
  sort_numbers();
}
