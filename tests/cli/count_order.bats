#!/usr/bin/env bats
# Processes and threads are listed in the order in which they began, not that in which they ended.

load helpers

@test "the first process is the first part, and its children follow in order" {
  count /bin/sh -c '/bin/echo one; /bin/echo two; :'
  "$QUERN" report profile.quern --by thread --json >threads.json
  assert_equal "$(jq -r '.threads | sort_by(.part) | map(.command | split(" ")[1]) | join(" ")' \
    threads.json)" "-c -c one -c two" "first arguments of the parts"
}
