// Loops of every shape. The line by which a person would name each one ends in a comment.
#include <setjmp.h>

#define APART __attribute__((noinline))

enum { SIZE = 1003 };
int numbers[SIZE];
float grid[40][SIZE];
volatile int sink, size = SIZE, rows = 40;

APART void counted(int count) {
  for (int i = 0; i < count; i++) // loop
    numbers[i] = i * 7 % 64;
}

APART void nested(int height, int width) {
  for (int row = 0; row < height; row++) { // loop
    sink = row;
    for (int column = 0; column < width; column++) { // loop
      grid[row][column] += 1.5F;
      grid[row][column] *= 0.5F;
    }
  }
}

APART int search(int count, int wanted) {
  int at = 0;
  while (at < count) { // loop
    if (numbers[at] == wanted)
      break;
    at++;
  }
  return at;
}

APART void tested_last(int count) {
  do {
    sink = count;
    if (count % 3 == 0)
      sink = -count;
  } while (--count); // loop
}

APART void endless(void) {
  int value = size;
  while (1) { // loop
    sink = value;
    if (value == 1)
      break;
    if (value % 2)
      value = 3 * value + 1;
    else
      value /= 2;
  }
}

APART void skipping(const int *at, const int *end) {
  while (at < end) { // loop
    int value = *at++;
    if (value % 4 == 0)
      continue;
    sink = value;
    if (value % 4 == 1)
      continue;
    sink = -value;
  }
}

APART void at_the_top(int count) {
  int at = 0;
  do {
    do {
      sink = at;
    } while (numbers[++at] % 8); // loop
    sink = -at;
  } while (at < count); // loop
}

APART void switching(int count) {
  for (int i = 0; i < count; i++) // loop
    switch (numbers[i] % 8) {
    case 0:
      sink = 1;
      break;
    case 1:
      sink += 2;
      break;
    case 2:
      sink *= 3;
      break;
    case 3:
      sink ^= 4;
      break;
    case 4:
      sink -= 5;
      continue;
    default:
      sink = size;
    }
}

static inline int total(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) // loop
    sum += values[i];
  return sum;
}

APART void inlining(int times) {
  for (int i = 0; i < times; i++) // loop
    sink = total(numbers, size);
}

APART void long_heading(int count) {
  for (int forward = 0, backward = count - 1, steps_of_both_of_them_together = 0; // loop
       forward < backward; forward++, backward--, steps_of_both_of_them_together += 2)
    sink = steps_of_both_of_them_together;
}

static jmp_buf way_back;

APART void escape(int value) {
  if (value % 2)
    longjmp(way_back, 1);
}

APART void escaping(void) {
  for (volatile int i = 0; i < rows; i++) // loop
    if (!setjmp(way_back))
      escape(i);
}

APART __attribute__((cold)) void complain(int value) {
  sink = value;
}

APART void with_cold_part(int count) {
  for (int i = 0; i < count; i++) { // loop
    if (numbers[i] == 7) {
      complain(i);
      sink += size;
    }
    sink = i;
  }
}

int main(void) {
  counted(size);
  nested(rows, size);
  sink = search(size, 63) + search(size, -1);
  tested_last(size);
  endless();
  skipping(numbers, numbers + size);
  at_the_top(size - 20);
  switching(size);
  inlining(rows);
  long_heading(size);
  escaping();
  with_cold_part(size);
}
