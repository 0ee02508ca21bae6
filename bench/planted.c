// Sorts for some 15 ms. Its arguments plant regressions: more rounds than 100, and steps of a loop.
#include <stdint.h>
#include <stdlib.h>

enum { KEYS = 2048, ROUNDS = 100 };

static uint32_t keys[KEYS];
static volatile uint32_t sink;

static int compare(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

__attribute__((noinline)) static void sort_keys(uint32_t seed) {
  for (uint32_t i = 0; i < KEYS; i++)
    keys[i] = seed = seed * 1664525 + 1013904223;
  qsort(keys, KEYS, sizeof *keys, compare);
}

__attribute__((noinline)) static void planted(long steps) {
  for (long i = 0; i < steps; i++)
    sink += (uint32_t)i;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  for (long round = ROUNDS + strtol(argv[1], NULL, 10); round > 0; round--)
    sort_keys((uint32_t)round);
  planted(strtol(argv[2], NULL, 10));
}
