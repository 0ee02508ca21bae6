// Adds samples into a ring of slots whose size is known only at run time, so that each step round
// it is a division. ring_fast.c is the cure.
//
// Usage: ring_slow [SIZE]
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 1000000 };

int main(int argc, char **argv) {
  size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 100;
  long *slots = calloc(size, sizeof *slots);
  if (!size || !slots)
    abort();
  size_t at = 0;
  for (long sample = 0; sample < SAMPLES; sample++) {
    slots[at] += sample;
    at = (at + 1) % size;
  }
  printf("%ld\n", slots[0]);
  free(slots);
}
