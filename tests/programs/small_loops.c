// Has no libc, so that its profile is small enough for a fuzzer to start from.
enum { SIDE = 300, EXIT = 60 };
static volatile int grid[SIDE][SIDE];

static inline int length(int row, int limit) {
  int count = 0;
  while (count < limit && !grid[count][row])
    count++;
  return count;
}

__attribute__((noinline)) static int depth(int left) {
  return left ? depth(left - 1) * left + length(left, SIDE) : 1;
}

void _start(void) {
  int sum = depth(4);
  for (int row = 0; row < SIDE; row++)
    sum += length(row, row) / (row + 1);
  __asm__ volatile("syscall" : : "a"(EXIT), "D"(0), "S"(sum));
}
