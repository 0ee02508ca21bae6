#!/usr/bin/env bats
# The route by which processors without a translator count.

load helpers

@test "it gives the translator's figures, says so, and holds the source" {
  cat >forks.c <<'END'
#include <sys/wait.h>
#include <unistd.h>
void work(int steps) { for (volatile int i = 0; i < steps; i++) {} }
int main(void) { work(1000); pid_t child = fork(); work(child ? 10 : 100); wait(0); return 3; }
END
  gcc -g forks.c -o forks
  count_ending_with 3 ./forks
  local self
  self=$(figure work self.Ir)
  # shellcheck disable=SC2034 # the helpers use it
  COUNT_OPTIONS=(--callgrind)
  PATH=$(dirname "$QUERN")/../libexec/quern/valgrind:$PATH count_ending_with 3 ./forks
  assert_calls work 3
  assert_self work "$self"
  jq -e 'any(.warnings[]; test("counted by Callgrind"))' report.json
  rm forks.c
  "$QUERN" annotate profile.quern work | grep -F 'volatile int i'
}

@test "no line is called the hottest when inlined code of a header, which it cannot place, costs more" {
  cat >sum.cpp <<'END'
#include <numeric>
int numbers[1000000];
int main() { return std::accumulate(numbers, numbers + 1000000, 0); }
END
  g++ -O1 -g sum.cpp -o sum
  run -0 "$QUERN" count -o ours.quern ./sum
  assert_matches "$output" "hottest line: sum.cpp:3"
  run -0 "$QUERN" count --callgrind --branch -o theirs.quern ./sum
  [[ $output != *"hottest line"* && $output != *"summary:"* ]]
}

@test "what it cannot do is refused" {
  run -2 "$QUERN" count --callgrind --stacks true
  assert_matches "$output" "stacks needs quern's translator"
  run -125 env PATH=/nowhere "$QUERN" count --callgrind /bin/true
  assert_matches "$output" "no valgrind on PATH"
  touch plain
  run -126 "$QUERN" count --callgrind ./plain
  run -126 "$QUERN" count --callgrind /tmp
  run -127 "$QUERN" count --callgrind ./absent
  assert_matches "$output" "cannot run ./absent: No such file"
}
