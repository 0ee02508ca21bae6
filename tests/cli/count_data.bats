#!/usr/bin/env bats
# Which data misses. missed_data.cpp streams arrays of 4,096 lines through far smaller caches, so
# each stream gives its array 4,096 write misses and 8,192 read misses, in D1 and in LL.
# shellcheck disable=SC2030,SC2031 # A test's own options are meant to end with it.

load helpers

COUNT_OPTIONS=(--data "--D1=8192,4,64" "--LL=65536,8,64")
LINES_STREAMED=4096

# read_data [OPTION...]: leaves data.json, whose rows must add up to the totals.
read_data() {
  "$QUERN" report profile.quern --by data --json "$@" >data.json
  assert_equal "$(jq --compact-output '.data as $rows | [.events[] | select(.name | test("^D.m"))
    | .name as $event | .total - ([$rows[].self[$event]] | add)]' data.json)" '[0,0,0,0]' \
    'misses with no row'
}

# assert_streamed FILTER TIMES [SLACK]: the one such row has the misses of that many streams.
assert_streamed() {
  local excess
  excess=$(jq --compact-output --argjson lines $(($2 * LINES_STREAMED)) \
    "[.data[] | select($1) | .self | .D1mw - \$lines, .DLmw - \$lines,
      .D1mr - 2 * \$lines, .DLmr - 2 * \$lines]" data.json)
  jq --exit-status "length == 4 and min >= 0 and max <= ${3:-0}" <<<"$excess" >/dev/null ||
    fail "$1 has these misses beyond $2 streams: $excess"
}

site() {
  echo ".kind == \"heap\" and .line == $(grep -nF "// site: $1" "$PROGRAMS/missed_data.cpp" | cut -d: -f1)"
}

# The allocator's own accesses beside a block, and what else lies on a stack, need some slack.
# A thread's storage is cleared before it starts, which for all but the first is its stack's cost.
assert_storage() {
  assert_streamed '.name == "tables::global" and .size == 262144' "$1"
  assert_streamed "$(site shared)" "$2" 40
  assert_streamed '.kind == "stack"' "$3" $((LINES_STREAMED + 3000))
  assert_streamed '.kind == "thread-local"' "$3" $(($3 * LINES_STREAMED + 200))
}

assert_heap() {
  local name
  count_ending_with 0 ./missed_data heap
  read_data
  for name in malloc realloc aligned_alloc 'new[]' 'aligned new' vector; do
    assert_streamed "$(site "$name") and .name == \"use_heap\" and .blocks == 1" 1 60
  done
  # A realloc that fails leaves the block as it was.
  assert_streamed "$(site posix_memalign) and .size == 262144" 2 60
  assert_equal "$(jq "any(.data[]; $(site 'throwing new') and .size > 1000)" data.json)" false \
    'whether a new that throws has allocated more than its exception'
  # These two also fill their blocks.
  assert_streamed "$(site calloc)" 1 $((LINES_STREAMED + 60))
  assert_streamed "$(site strdup)" 1 $((LINES_STREAMED + 60))
}

@test "each kind of storage has its own misses" {
  build_once missed_data
  count_ending_with 0 ./missed_data
  read_data
  assert_storage 1 1 1
  assert_streamed '.kind == "other"' 1 4000
  assert_equal "$(jq '.data[] | select(.name == "spoiler") | .self.D1mr' data.json)" \
    $((5 * LINES_STREAMED)) 'read misses of spoiler'
}

@test "each way to allocate is charged to the user's line" {
  build_once missed_data
  assert_heap
}

@test "and so it is with no inlining, and in a static program" {
  build missed_data -O0 -static
  assert_heap
}

@test "a thread has its own stack and storage, and shares the heap" {
  build_once missed_data
  count_ending_with 0 ./missed_data thread
  read_data
  assert_storage 1 2 2
  read_data --thread 2
  assert_streamed "$(site shared)" 1
  assert_streamed '.kind == "stack"' 1 200
  assert_streamed '.kind == "thread-local"' 1 200
}

@test "blocks keep their sites through a fork, and rows survive exec and a kill" {
  build_once missed_data
  count_ending_with 0 ./missed_data fork
  read_data
  assert_storage 2 3 2
}

@test "blocks keep their sites through a flush of translated code" {
  build_once missed_data
  count_ending_with 0 ./missed_data flush
  read_data
  assert_storage 1 2 1
}

@test "only what is collected is charged, to blocks from before as well" {
  build_once missed_data
  COUNT_OPTIONS+=(--only use_own_storage)
  count_ending_with 0 ./missed_data
  read_data
  assert_streamed "$(site shared)" 1
  assert_equal "$(jq 'any(.data[]; .name == "tables::global")' data.json)" false 'the global'
}

@test "a zero drops data's misses, and dumps divide them" {
  build_once missed_data
  COUNT_OPTIONS+=(--zero-before main --dump-before use_own_storage)
  count_ending_with 0 ./missed_data
  read_data --part 1
  assert_streamed '.name == "tables::global"' 1
  assert_equal "$(jq 'any(.data[]; .kind == "thread-local" and .self.D1mw > 99)' data.json)" false \
    'clearing storage before main'
  read_data --part 2
  assert_streamed "$(site shared)" 1
}

@test "the summary and the report name the data" {
  build_once missed_data
  run -0 "$QUERN" count -o profile.quern "${COUNT_OPTIONS[@]}" -- ./missed_data thread
  assert_matches "$output" 'Costliest data: spoiler in missed_data'
  run -0 "$QUERN" report --by data --filter main
  assert_matches "$output" 'heap +main +missed_data.cpp:[0-9]+ +256.1 KiB +void \*shared = malloc'
}

@test "a profile without data says how to get it" {
  "$QUERN" count -q --cache -o profile.quern -- true
  run -2 "$QUERN" report --by data
  assert_matches "$output" 'quern count --data'
}
