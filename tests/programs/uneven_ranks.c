// An MPI program in which rank r does r + 1 units of work in each of 10 rounds, and all then meet.
// A unit is the first argument's number of steps.
#include "check.h"

#include <mpi.h>
#include <stdlib.h>

enum { ROUND_COUNT = 10 };

static KEEP double relax(long steps) {
  double value = 1;
  for (long step = 0; step < steps; step++)
    value = value * 0.999 + 0.5;
  return value;
}

static KEEP void only_first(void) {
  void *volatile block = malloc(1000);
  free(block);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    only_first();
  for (int round = 0; round < ROUND_COUNT; round++) {
    double own = relax(strtol(argv[1], NULL, 10) * (rank + 1)), sum = 0;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum >= own);
  }
  return MPI_Finalize();
}
