#!/usr/bin/env bats
# Files that other profilers wrote, in every format. TOTALS.tsv, beside them, has their totals.

load helpers

check_public_files() {
  [[ -e ${QUERN_PUBLIC_FILES-}/TOTALS.tsv ]] || skip "the public files are absent"
  support public_files "$1"
}

@test "each file gives its totals, and self costs add up to them" {
  check_public_files totals
}

@test "each reads the same through a pipe, compressed, and converted to .quern" {
  check_public_files wrappings
}

@test "a file cut short gives a warning, or an error that names it" {
  check_public_files cuts
}
