// Nothing is wrong with this source. It is slow only if it is built without optimisation:
//
//   cc -g checksum.c       slow
//   cc -g -O2 checksum.c   the cure
#include <stdio.h>

static unsigned checksum(unsigned count) {
  unsigned hash = 0;
  for (unsigned number = 0; number < count; number++)
    hash = hash * 31 + number;
  return hash;
}

int main(void) {
  printf("%u\n", checksum(1000000));
}
