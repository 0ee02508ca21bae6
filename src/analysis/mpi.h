// How each rank's cost divides between its own work and MPI. With real times, that is of the
// threads that call MPI, on the CPU and off it; otherwise a rank that spins shows what it waited.
#pragma once
#include "analysis/ranks.h"

typedef enum {
  MPI_USE_NONE,     // Work.
  MPI_USE_WAIT,     // Any call but the next: sending, receiving, and waiting for other ranks.
  MPI_USE_SET_UP,   // MPI_Init and MPI_Finalize.
  MPI_USE_RUNNABLE, // Outside MPI, waiting for a core: the machine's doing, and no work.
  MPI_USE_COUNT,
} MpiUse;

typedef struct {
  int64_t costs[MPI_USE_COUNT];
} RankCost;

typedef struct {
  const Graph *graph; // With nothing hidden.
  RankIndex index;
  Measure measure;
  const bool *threads;   // Those that count.
  const uint8_t *uses;   // By call row: an MpiUse for the program's calls into MPI.
  const RankCost *ranks; // By index.
  RankCost sum;
  int64_t most_work;
} Balance;

// `measure` is for a profile without real times.
Balance mpi_balance(Arena *arena, const Graph *graph, const Measure *measure);

// How many times the mean work the busiest rank has. There must be some.
static inline double mpi_imbalance(const Balance *balance) {
  return (double)balance->most_work * (double)balance->index.count /
         (double)balance->sum.costs[MPI_USE_NONE];
}

// For the name of a library's function.
MpiUse mpi_use_of_name(Str name);

// "MPI_Allreduce" for PMPI_Allreduce.
Str mpi_call_name(const Profile *profile, FunctionId function);
