#!/usr/bin/env bats
# The fuzzers' seeds, with the inputs that once found faults, put to every use. See tests/fuzz.

REPLAY=${QUERN%/bin/quern}/tests/fuzz-replay
FUZZ=$QUERN_SOURCE_DIR/tests/fuzz

@test "every parser has seeds, and all seeds have a parser" {
  diff <("$REPLAY" | sort) <(find "$FUZZ/seeds" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort)
}

@test "no seed finds a fault" {
  local target
  for target in $("$REPLAY"); do
    "$FUZZ/gather_seeds.sh" "$target" "$BATS_TEST_TMPDIR/$target"
    (cd "$BATS_TEST_TMPDIR/$target" && "$REPLAY" "$target" ./*)
  done
}
