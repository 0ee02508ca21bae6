#!/usr/bin/env bats
# Parallel jobs under Open MPI, and merging. In uneven_ranks.c, rank r does r + 1 units of work.

load reading

MPIRUN=(mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl "self,vader" -n 3)
JOB=$BATS_FILE_TMPDIR

setup_file() {
  cd "$JOB" || return
  mpicc -O2 -g "$QUERN_SOURCE_DIR/tests/programs/uneven_ranks.c" -o uneven_ranks
  "${MPIRUN[@]}" "$QUERN" count -q -o run.quern ./uneven_ranks 1000000
  "$QUERN" merge -q run.rank{0,1,2}.quern -o all.quern
}

@test "each rank has its own file, with its number and host" {
  expect '[.ranks[] | .rank, .host]' "[2,\"$(uname -n)\"]" report "$JOB/run.rank2.quern"
}

@test "a function's least, mean and greatest are those of the ranks' own files" {
  for rank in 0 1 2; do
    "$QUERN" report "$JOB/run.rank$rank.quern" --json | jq '.functions[] | select(.name == "relax").self.Ir'
  done | jq -sc . >costs
  jq -e '.[0] >= 3e7 and .[1] - .[0] == .[2] - .[1] and (.[1] / .[0] | round) == 2' costs
  expect '.across_ranks[] | select(.name == "relax").self | [.least, .mean, .greatest]' "$(cat costs)" \
    report "$JOB/all.quern" --by rank
  expect '.across_ranks[] | select(.name == "only_first").self | [.least, .greatest_rank]' '[0,0]' \
    report "$JOB/all.quern" --by rank
  expect '.functions[] | select(.name == "relax").self.Ir' "$(jq '.[1]' costs)" report "$JOB/all.quern" --rank 1
  expect '[.findings[] | select(.kind == "imbalance").function]' '["relax"]' report "$JOB/all.quern"
}

@test "merging is associative" {
  "$QUERN" merge -q "$JOB"/run.rank{0,1}.quern -o first.quern
  "$QUERN" merge -q "$JOB"/run.rank{1,2}.quern -o last.quern
  "$QUERN" merge -q first.quern "$JOB/run.rank2.quern" -o left.quern
  "$QUERN" merge -q "$JOB/run.rank0.quern" last.quern -o right.quern
  for file in "$JOB/all.quern" left.quern right.quern; do
    "$QUERN" report "$file" --json | jq -S 'walk(if type == "array" then sort else . end)' | sha256sum
  done | uniq >sums
  expect '.ranks | length' 3 report left.quern
  [[ $(wc -l <sums) == 1 ]]
}

@test "sampled on one core, work is CPU time, and the rank with least waits longest, at its call" {
  local core
  core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
  "${MPIRUN[@]/#3/2}" --bind-to none taskset -c "$core" "$QUERN" sample -q "$JOB/uneven_ranks" 10000000
  "$QUERN" merge -q uneven_ranks.*.rank?.quern -o all.quern
  expect '.ranks | .[0].mpi_wait > .[1].mpi_wait and .[0].work < .[1].work' true report all.quern
  # shellcheck disable=SC2016 # jq's variable
  expect '(.across_ranks[] | select(.name == "relax").self.least) as $cpu
    | .ranks[0] | .work < 1.4 * $cpu and .runnable > 0.5 * $cpu' true report all.quern
  expect '[.findings[] | select(.kind == "mpi-wait" or .kind == "sleeping") | .function, .line]' \
    "[\"main\",$(grep -n MPI_Allreduce "$QUERN_SOURCE_DIR/tests/programs/uneven_ranks.c" | cut -d: -f1)]" report all.quern
}

@test "work that a library calls back is uneven once, and not in the library's caller too" {
  cat >hybrid.c <<'END'
#include <stdlib.h>
int main(void) {
#pragma omp parallel num_threads(1)
  for (volatile long i = atol(getenv("PMI_RANK")) * 10000000; i; i--) {}
}
END
  gcc -g -fopenmp hybrid.c -o hybrid
  for rank in 0 1; do PMI_RANK=$rank PMI_SIZE=2 "$QUERN" count -q -o run.quern ./hybrid; done
  expect '[.findings[] | select(.kind == "imbalance").line]' '[4]' report run.rank{0,1}.quern
}

@test "heaps are merged, and -o takes placeholders" {
  "${MPIRUN[@]}" "$QUERN" heap -q -o '{host}-{rank}.quern' "$JOB/uneven_ranks" 1
  "$QUERN" merge -q "$(uname -n)"-{0,1,2}.quern -o all.quern
  expect '.across_ranks[] | select(.name == "only_first").self | [.least, .greatest]' '[0,1]' \
    report all.quern --by rank
}

@test "Slurm's steps have ranks, and its batch scripts do not" {
  SLURM_PROCID=7 SLURM_STEP_NUM_TASKS=8 SLURM_JOB_ID=42 "$QUERN" count -q true
  expect '.ranks[0].rank' 7 report true.42.rank7.quern
  SLURM_PROCID=0 "$QUERN" count -q -o batch.quern true
  expect .ranks null report batch.quern
}

@test "what cannot be added up is refused, and a missing rank is named" {
  "$QUERN" heap -q -o heap.quern true
  refuses 'events' merge "$JOB/all.quern" heap.quern -o sum.quern
  refuses 'would count twice' merge heap.quern ./heap.quern -o sum.quern
  refuses 'both an input and the output' merge heap.quern -o heap.quern
  [[ ! -e sum.quern ]]
  run -0 "$QUERN" merge "$JOB"/run.rank{0,2}.quern -o sum.quern
  [[ $output == *"only 2 of the job's 3 ranks are here; the first that is missing is 1"* ]]
  expect '.ranks_caveat | endswith("missing is 2")' true report "$JOB"/run.rank{0,1}.quern
  expect .ranks_caveat null report "$JOB/all.quern"
}

@test "a rank is not added twice, and one from another run is pointed out" {
  refuses 'one run of rank 1, which would count twice' merge "$JOB"/{all,run.rank1}.quern -o sum.quern
  export SLURM_STEP_NUM_TASKS=2 SLURM_JOB_ID=42
  SLURM_PROCID=0 SLURM_STEP_ID=0 "$QUERN" count -q true
  SLURM_PROCID=1 SLURM_STEP_ID=1 "$QUERN" count -q true
  SLURM_PROCID=0 SLURM_STEP_ID=1 "$QUERN" count -q true
  run -0 "$QUERN" merge true.42.rank*.quern -o sum.quern
  [[ $output == *'ranks 0 and 1 are of different jobs'* ]]
  expect .ranks_caveat null report true.42-2.rank0.quern true.42.rank1.quern
}

@test "benchmarks run within a rank" {
  PMI_RANK=1 PMI_SIZE=2 expect '.benchmarks | length' 1 bench -m instructions -- true
}
