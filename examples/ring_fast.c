// The cure for ring_slow.c: a comparison wraps the position.
//
// Usage: ring_fast [SIZE]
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
    at = at + 1 == size ? 0 : at + 1;
  }
  printf("%ld\n", slots[0]);
  free(slots);
}
