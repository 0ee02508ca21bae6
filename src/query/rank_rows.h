// The ranks of a job, and its functions across them, and the same as JSON.
#pragma once
#include "analysis/mpi.h"
#include "base/json.h"
#include "query/rows.h"

#define NO_RANKS_ERROR                                                                             \
  "it has no ranks; record under mpirun or srun, and join the files with 'quern merge'"

extern const char *const MPI_USE_KEYS[MPI_USE_COUNT];

typedef struct {
  Row row;
  const Spread *self, *inclusive; // The second may be null.
} SpreadRow;

typedef struct {
  Balance balance;
  RankIndex index; // Of the functions' graph.
  const Measure *measure;
  Str caveat;           // See ranks_caveat.
  SpreadRow *functions; // By their greatest cost: inclusive if the paging sorts so, otherwise self.
  size_t count, left_out;
} RankRows;

RankRows rank_rows(Arena *arena, const Graph *graph, const Measure *measure, const Paging *paging);

// The members `ranks`, `ranks_event`, `ranks_caveat`, `across_ranks` and `across_ranks_event`.
void rank_rows_write(Json *json, const RankRows *rows);
