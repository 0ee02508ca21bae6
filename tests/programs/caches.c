// Ways of using memory and branches that a simulator must tell apart.
#include "check.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 700, NODES = 40000, NUMBERS = 30000 };

static double matrix[SIDE][SIDE];
static _Thread_local long visits;

typedef struct Node {
  struct Node *next;
  long weight[5];
} Node;

static Node nodes[NODES];
static int numbers[NUMBERS];
static char bytes[1 << 20];

static uint32_t next_random(void) {
  static uint32_t state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

KEEP static void fill_rows(void) {
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      matrix[row][column] = row ^ column;
}

KEEP static double sum_columns(void) {
  double sum = 0;
  for (int column = 0; column < SIDE; column++)
    for (int row = 0; row < SIDE; row++)
      sum += matrix[row][column];
  return sum;
}

KEEP static long chase(void) {
  for (int i = 0; i < NODES; i++)
    nodes[i].next = &nodes[(i * 7919 + 1) % NODES];
  long sum = 0;
  for (Node *node = nodes; visits < 5L * NODES; node = node->next, visits++)
    sum += node->weight[visits % 5]++;
  return sum;
}

KEEP static uint64_t straddle(void) {
  uint64_t sum = 0, word;
  for (size_t at = 0; at + sizeof word <= sizeof bytes; at += 61) {
    memcpy(&word, bytes + at, sizeof word);
    sum += word;
    memcpy(bytes + sizeof bytes - sizeof word - at, &at, sizeof at);
  }
  return sum;
}

KEEP static void sort(int *items, int count) {
  if (count < 2)
    return;
  int pivot = items[count / 2], low = 0;
  for (int high = count - 1;; low++, high--) {
    while (items[low] < pivot)
      low++;
    while (items[high] > pivot)
      high--;
    if (low >= high)
      break;
    int moved = items[low];
    items[low] = items[high];
    items[high] = moved;
  }
  sort(items, low);
  sort(items + low, count - low);
}

KEEP static int twice(int number) {
  return 2 * number;
}

KEEP static int negated(int number) {
  return -number;
}

KEEP static long dispatch(void) {
  static int (*const operations[])(int) = {twice, negated, twice};
  long sum = 0;
  for (int i = 0; i < NUMBERS; i++)
    sum += operations[next_random() % 3](numbers[i] = (int)next_random());
  return sum;
}

int main(void) {
  fill_rows();
  printf("%g %ld %lu %ld\n", sum_columns(), chase(), straddle(), dispatch());
  sort(numbers, NUMBERS);
  printf("%d\n", numbers[NUMBERS / 2]);
}
