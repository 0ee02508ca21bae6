#!/usr/bin/env bats
# Rescans, linear searches, and tiny reads and writes.

load helpers
load findings

# count_example NAME [ARGUMENT...]
count_example() {
  gcc -O2 -g "$EXAMPLES/$1.c" -o "$1"
  count "./$1" "${@:2}"
}

assert_cured() {
  mv counted.out slow.out
  count_example "$@"
  cmp slow.out counted.out
  assert_no_findings
}

# count_scans SCENARIO [OPTIMISATION]
count_scans() {
  local program=$BATS_FILE_TMPDIR/scans${2:--O2}
  [[ -e $program ]] || build scans "${2:--O2}" -I"$QUERN_SOURCE_DIR/include" -o "$program"
  count "$program" "$1"
  jq '.findings |= map(select(.kind | test("rescan|search|tiny")))' report.json >ours.json
  mv ours.json report.json
}

@test "appending with strncat is a rescan" {
  count_example unescape_slow 2000
  assert_finding rescan "$EXAMPLES/unescape_slow.c" 'strncat(out' unescape
  assert_evidence '16,000 calls to .*strncat.* grew steadily'
  assert_cured unescape_fast 2000
}

@test "walking a list to each item's place is a linear search" {
  count_example sorted_list_slow 2000
  assert_finding linear-search "$EXAMPLES/sorted_list_slow.c" 'while (*place' link_sorted
  assert_evidence 'grew steadily'
  assert_cured sorted_list_fast 2000
}

@test "adding up from the start again is a rescan" {
  count_example running_total_slow 2000
  assert_finding rescan "$EXAMPLES/running_total_slow.c" 'earlier <= day' check_balances
  assert_evidence '2,000 runs of the loop.* grew steadily .* same memory'
  assert_cured running_total_fast 2000
}

@test "strlen in a loop's condition is a rescan" {
  count_example capitalise_slow 2000
  assert_finding rescan "$EXAMPLES/capitalise_slow.c" 'i < strlen(text)' capitalise
  assert_cured capitalise_fast 2000
}

@test "sscanf rescans the rest of its text" {
  count_example parse_numbers_slow 20000
  assert_finding rescan "$EXAMPLES/parse_numbers_slow.c" 'while (sscanf' add_numbers
  assert_evidence 'fell steadily'
  assert_cured parse_numbers_fast 20000
}

@test "reading and writing single bytes are found, each on its line" {
  count_example copy_bytes_slow 3000
  assert_equal "$(jq -c '[.findings[] | [.kind, .line, (.evidence | split(" on average")[0])]]' report.json)" \
    '[["tiny-reads",12,"3,000 system calls read 1 byte each"],["tiny-writes",14,"3,000 system calls write 1 byte each"]]' \
    "the findings"
  assert_cured copy_bytes_fast 3000
}

@test "tiny writes are traced through stdio, and an eventfd's are no fault" {
  count_scans flushes
  assert_finding tiny-writes "$PROGRAMS/scans.c" 'fflush(file)' flushes
  assert_evidence '^2,000 system calls write 7 bytes'
  count_scans events
  assert_no_findings
}

@test "a rescan is found when it is repeated, late, after a zero, in a thread or in a child" {
  for scenario in several_inputs late warmed_up in_thread in_child; do
    count_scans "$scenario"
    assert_finding rescan "$PROGRAMS/scans.c" 'while (*end)' append_all
  done
}

@test "of a helper's two callers, the one that grows is blamed" {
  count_scans two_callers
  assert_finding rescan "$PROGRAMS/scans.c" 'sum(numbers, i)' two_callers
}

@test "a strcat that became strlen keeps its line and its name" {
  count_scans joined
  assert_finding rescan "$PROGRAMS/scans.c" 'strcat(text, word)' append_word
  assert_evidence 'calls to strlen, '
  assert_matches "$(findings_text)" 'strcat'
}

@test "a growing scan in a loop's condition is told once" {
  count_scans measured_list
  assert_finding rescan "$PROGRAMS/scans.c" 'for (; node; node = node->next)' length
}

@test "a search with strcmp is found, optimised or not" {
  for optimisation in -O0 -O2; do
    count_scans names "$optimisation"
    assert_finding linear-search "$PROGRAMS/scans.c" 'strcmp(node->name' look_up
  done
}

@test "a rescan is found under simulation" {
  # shellcheck disable=SC2034 # The helpers read it.
  COUNT_OPTIONS=(--cache --branch)
  count_scans late
  assert_finding rescan "$PROGRAMS/scans.c" 'while (*end)' append_all
}

@test "what only looks like a rescan or a search is left alone" {
  for scenario in constant distances zeroed triangle pairs doubling window lines checked_sum refills automaton; do
    count_scans "$scenario"
    assert_no_findings
  done
  for scenario in triangle checked_sum; do
    count_scans "$scenario" -O0
    assert_no_findings
  done
}
