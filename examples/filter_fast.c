// The cure for filter_slow.c: every reading is stored, and the comparison only moves the end.
#include <stdio.h>
#include <stdlib.h>

enum { READINGS = 20000, ROUNDS = 50, THRESHOLD = RAND_MAX / 2 };

int readings[READINGS], kept[READINGS];

static int keep_high(void) {
  int count = 0;
  for (int i = 0; i < READINGS; i++) {
    kept[count] = readings[i];
    count += readings[i] > THRESHOLD;
  }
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
