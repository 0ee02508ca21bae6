// A dot product with one running sum. The compiler may not reorder the additions, so it takes one
// number at a time. dot_fast.c is the cure.
#include <stdio.h>

enum { SIZE = 2048, ROUNDS = 500 };

float left[SIZE], right[SIZE];

static float dot(void) {
  float sum = 0;
  for (int i = 0; i < SIZE; i++)
    sum += left[i] * right[i];
  return sum;
}

int main(void) {
  float total = 0;
  for (int round = 0; round < ROUNDS; round++) {
    left[round] = right[round] = 2;
    total += dot();
  }
  printf("%.0f\n", total);
}
