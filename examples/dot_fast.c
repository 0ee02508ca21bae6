// The cure for dot_slow.c: several running sums, which the compiler keeps in vector registers.
#include <stdio.h>

enum { SIZE = 2048, ROUNDS = 500, LANES = 4 };

float left[SIZE], right[SIZE];

static float dot(void) {
  float sums[LANES] = {0};
  for (int i = 0; i < SIZE; i += LANES)
    for (int lane = 0; lane < LANES; lane++)
      sums[lane] += left[i + lane] * right[i + lane];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

int main(void) {
  float total = 0;
  for (int round = 0; round < ROUNDS; round++) {
    left[round] = right[round] = 2;
    total += dot();
  }
  printf("%.0f\n", total);
}
