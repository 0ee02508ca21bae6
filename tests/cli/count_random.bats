#!/usr/bin/env bats
# Random programs print the registers, flags and memory that they do natively, and have the counts,
# calls and inclusive costs that single-stepping finds.
#
# QUERN_SEEDS gives the first and last seed, for a long run or for a single one:
#   QUERN_SEEDS='1 2000' QUERN=$PWD/build/bin/quern QUERN_SOURCE_DIR=$PWD bats THIS-FILE

load helpers

# check_seed SEED [signals]
check_seed() {
  # Odd seeds lie low and even ones high: only one can be near the translated code.
  local address=$(($1 % 2 ? 0x400000 : 0x600000000000))
  echo "seed $1"
  { support random_program "$@" && cat "$PROGRAMS/random_runtime.s"; } |
    assemble program -nostdlib -static -Wl,-Ttext-segment="$(printf %#x "$address")"
  count ./program
  assert_matches_single_stepping ./program
  cmp native.out stepped.out
  support random_costs program steps.txt report.json
}

check_seeds() {
  local seed first last
  read -r first last <<<"${QUERN_SEEDS:-1 12}"
  for ((seed = first; seed <= last; seed++)); do
    check_seed "$seed" "$@"
  done
}

@test "random instructions and control flow" {
  check_seeds
}

@test "random instructions and control flow, with faults and signals" {
  check_seeds signals
}
