// Numbers the cells of a grid column by column, although it lies in memory row by row. So each
// cell is on another cache line than the last. Count it with --cache. grid_fast.c is the cure.
#include <stdio.h>

enum { SIDE = 1024 };

long grid[SIDE][SIDE];

int main(void) {
  for (long column = 0; column < SIDE; column++)
    for (long row = 0; row < SIDE; row++)
      grid[row][column] = row * column;
  printf("%ld\n", grid[SIDE - 1][SIDE - 2]);
}
