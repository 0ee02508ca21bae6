#!/usr/bin/env bats
# The findings about the heap: each slow example gets its own, on the line at fault, and its cure none.

load helpers
load heap

EXAMPLES=$QUERN_SOURCE_DIR/examples

findings_of() {
  "$([[ $1 == *.c ]] && echo gcc || echo g++)" -O2 -g "$1" -o program
  record ./program
  jq --raw-output '[.findings[] | "\(.kind) \(.line)"] | join(", ")' report.json
}

# assert_cured NAME.SUFFIX KIND TEXT
assert_cured() {
  local slow=$EXAMPLES/${1/./_slow.}
  assert_equal "$(findings_of "$slow")" "$2 $(line_with "$3" "$slow")" "the slow program"
  assert_equal "$(findings_of "$EXAMPLES/${1/./_fast.}")" "" "the fast program"
}

@test "short-lived allocations in a loop" {
  assert_cured words.c short-lived 'malloc('
}

@test "growth by repeated reallocation" {
  assert_cured digits.cpp regrowth push_back
}

@test "memory that only ever grows" {
  assert_cured sessions.c only-grows 'malloc('
}

@test "a buffer is at fault if it grows by steps, and not if it doubles" {
  local program='#include <stdlib.h>
    int main(void) { char *volatile text = 0; for (int size = 1; size < 50000; STEP) text = realloc(text, size); }'
  echo "${program/STEP/size += 10}" >steps.c
  assert_equal "$(findings_of steps.c)" "regrowth 2" "by steps"
  assert_matches "$(jq '.findings[0].evidence' report.json)" "4,999 of the line's 5,000 blocks"
  echo "${program/STEP/size *= 2}" >doubling.c
  assert_equal "$(findings_of doubling.c)" "" "doubling"
}

@test "what is built, used and freed does not only grow" {
  cat >phases.c <<'END'
#include <stdlib.h>
#include <unistd.h>
static void *volatile blocks[2000];
int main(void) {
  for (int i = 0; i < 2000; i++) blocks[i] = malloc(1000);
  usleep(300000);
  for (int i = 0; i < 2000; i++) free(blocks[i]);
}
END
  assert_equal "$(findings_of phases.c)" "" "findings"
  # They lived for the sleep, and a loaded machine only makes that longer.
  jq --exit-status '.sites[0].mean_life_ns > 150e6' report.json
}

@test "a leak among blocks that come and go, and a queue that copies nothing" {
  cat >requests.c <<'END'
#include <stdlib.h>
static void *volatile blocks[100], *volatile queue[8];
int main(void) {
  for (int request = 0; request < 5000; request++) {
    for (int i = 0; i < 100; i++) blocks[i] = malloc(100);
    for (int i = 1; i < 100; i++) free(blocks[i]);
    void *message = malloc(10000 + request);
    free(queue[request % 8]);
    queue[request % 8] = message;
  }
}
END
  assert_equal "$(findings_of requests.c)" "only-grows 5" "findings"
}

@test "Massif's files lead to the user's lines too" {
  cat >growing.cpp <<'END'
#include <list>
int main() {
  auto *numbers = new std::list<long>;
  for (int i = 0; i < 50000; i++) numbers->push_back(i);
}
END
  g++ -O2 -g growing.cpp -o growing
  valgrind -q --tool=massif --time-unit=B --massif-out-file=massif.out ./growing
  rm growing.cpp
  assert_equal "$("$QUERN" report massif.out --json | jq --compact-output '[.findings[] | .kind, .line]')" \
    '["only-grows",4]' "findings"
}
