#!/usr/bin/env bats
# The benchmark's programs, on small inputs, print what they do natively.

load helpers

setup_file() {
  "$QUERN_SOURCE_DIR/bench/workloads/prepare" "$BATS_FILE_TMPDIR" 40
}

count_workload() {
  local command
  cd "$BATS_FILE_TMPDIR" || return
  read -ra command <<<"$(sed -n "s/^$1\t//p" list.tsv others.tsv)"
  count "${command[@]}"
  [[ -s counted.out ]]
}

@test "gzip" {
  count_workload gzip
}

@test "zstd" {
  count_workload zstd
}

@test "sqlite" {
  count_workload sqlite
}

@test "lua" {
  count_workload lua
}

@test "python" {
  count_workload python
}

@test "compiler" {
  count_workload compiler
}

@test "index" {
  count_workload index
}

@test "heat" {
  count_workload heat
}

@test "bzip2" {
  count_workload bzip2
}

@test "xz" {
  count_workload xz
}

@test "gawk" {
  count_workload gawk
}

@test "jq" {
  count_workload jq
}

@test "perl" {
  count_workload perl
}

@test "fib" {
  count_workload fib
}
