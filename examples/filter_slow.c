// Keeps the readings that pass a threshold. Half do, at random, so the processor cannot foresee
// the `if`. Count it with --branch. filter_fast.c is the cure.
#include <stdio.h>
#include <stdlib.h>

enum { READINGS = 20000, ROUNDS = 50, THRESHOLD = RAND_MAX / 2 };

int readings[READINGS], kept[READINGS];

static int keep_high(void) {
  int count = 0;
  for (int i = 0; i < READINGS; i++)
    if (readings[i] > THRESHOLD)
      kept[count++] = readings[i];
  return count;
}

int main(void) {
  for (int i = 0; i < READINGS; i++)
    readings[i] = (int)random();
  long total = 0;
  for (int round = 0; round < ROUNDS; round++)
    total += keep_high();
  printf("%ld\n", total);
}
