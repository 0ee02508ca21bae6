// This process's place in a parallel job, as mpirun, srun and their like tell it.
#pragma once
#include "model/profile.h"

typedef struct {
  bool exists;
  bool has_peers;        // The job has other ranks, or may have.
  uint32_t number, size; // The size is 0 if unknown, and the rest are null.
  const char *launch, *step;
  const char *job; // The scheduler's name for it, or else the launcher's.
} Rank;

Rank rank_find(void);

// Records the rank, the job and the host, and puts all times on the clock that hosts have in
// common.
void rank_stamp(Profile *profile, Rank rank);
