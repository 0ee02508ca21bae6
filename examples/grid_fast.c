// The cure for grid_slow.c: the loops are swapped, and use the whole of each cache line.
#include <stdio.h>

enum { SIDE = 1024 };

long grid[SIDE][SIDE];

int main(void) {
  for (long row = 0; row < SIDE; row++)
    for (long column = 0; column < SIDE; column++)
      grid[row][column] = row * column;
  printf("%ld\n", grid[SIDE - 1][SIDE - 2]);
}
