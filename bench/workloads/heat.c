/* A floating-point stencil on two OpenMP threads, larger than the caches. */
#include <stdio.h>
#include <stdlib.h>

#ifndef STEPS
#define STEPS 1200
#endif
enum { N = 1024 };

static void step(const double (*from)[N], double (*to)[N]) {
#pragma omp parallel for num_threads(2)
  for (int y = 1; y < N - 1; y++)
    for (int x = 1; x < N - 1; x++)
      to[y][x] = 0.25 * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
}

int main(void) {
  double(*a)[N] = calloc(N, sizeof *a), (*b)[N] = calloc(N, sizeof *b);
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++)
      a[y][x] = b[y][x] = 1 + (x * 7 + y * 13) % 10;
  for (int i = 0; i < STEPS; i += 2)
    step(a, b), step(b, a);
  printf("%.6f\n", a[N / 2][N / 2]);
  free(a);
  free(b);
}
