#!/usr/bin/env bats
# `quern heap` on programs whose figures follow from their text, and beside heaptrack.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  g++ -std=gnu++20 -g -O1 -c "$PROGRAMS/allocating.cpp"
  g++ allocating.o -o allocating
}

# record_ending_with STATUS [OPTION...] COMMAND...
record_ending_with() {
  run "-$1" bounded "$QUERN" heap -q -o profile.quern "${@:2}"
  "$QUERN" report profile.quern --json >report.json
}

record() {
  record_ending_with 0 "$@"
  assert_equal "$(jq --compact-output .warnings report.json)" "[]" "warnings"
}

# assert_heap FUNCTION ALLOCATIONS BYTES PEAK LEAKED [TEMPORARY SHORT-LIVED]: all are inclusive.
assert_heap() {
  assert_equal "$(jq --raw-output --arg name "$1" --argjson count $(($# - 1)) \
    '[.functions[] | select(.name == $name).inclusive[]][:$count] | join(" ")' report.json)" "${*:2}" "$1"
}

assert_each_way() {
  assert_heap each_function 7 1111135 0 0 1 7
  assert_heap each_operator 4 298 0 0 4 4
}

@test "each function and operator, and each event" {
  record "$BATS_FILE_TMPDIR/allocating" events
  assert_equal "$(jq --raw-output '[.events[].name] | join(" ")' report.json)" \
    "allocations allocated_bytes peak_bytes leaked_bytes temporary short_lived" "events"
  assert_each_way
  assert_heap temporaries 100000 1600000 0 0 100000 100000
  assert_heap pairs 2000 32000 0 0 1000 2000
  assert_heap growth 10 55000 0 0 10 10
  assert_heap leak 1 1234 1234 1234 0 0
  assert_heap spike 1 50000000 50000000 0 1 1
}

@test "other allocators, linked or preloaded" {
  g++ "$BATS_FILE_TMPDIR/allocating.o" -o linked -l:libjemalloc.so.2
  record ./linked events
  assert_each_way
  record env LD_PRELOAD=libtcmalloc_minimal.so.4 "$BATS_FILE_TMPDIR/allocating" events
  assert_each_way
}

@test "callers that alternate above alloca, deep recursion and a signal handler" {
  record "$BATS_FILE_TMPDIR/allocating" stacks
  assert_heap left 2000 2000 2000 2000
  assert_heap right 1000 1000 1000 1000
  assert_heap descend 1 7 7 7
  assert_heap get_signal 1 11 11 11
  assert_equal "$(figure __libc_start_main inclusive.leaked_bytes)" 3018 "leaks that reach the entry"
}

@test "blocks that another thread frees, and more threads in turn than there are rings" {
  record "$BATS_FILE_TMPDIR/allocating" threads
  assert_heap produce 40000 2000000 0 0
  assert_heap take_turn 1500 15000000000 10000000 0 1500 1500
}

@test "children in turn each leak, but share no peak" {
  record "$BATS_FILE_TMPDIR/allocating" children
  assert_heap growth 40 220000 0 0 40 40
  assert_heap leak 4 12000000 3000000 12000000
}

@test "SIGKILL loses nothing" {
  record_ending_with 137 "$BATS_FILE_TMPDIR/allocating" killed
  assert_heap temporaries 100000 1600000
  assert_heap leak 1 99 99 99
}

@test "libraries that are loaded at one address in turn" {
  for name in first second; do
    gcc -shared -fPIC -x c - -o "$name.so" <<<"void *malloc(unsigned long); void $name(void) { malloc(sizeof \"$name\"); }"
  done
  record "$BATS_FILE_TMPDIR/allocating" plugins ./first.so first ./second.so second
  assert_heap first 1 6
  assert_heap second 1 7
}

@test "the summary sets known and chosen leaks apart" {
  run -0 "$QUERN" heap -o profile.quern "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '47.8 MiB at its peak.*; 1.21 KiB leaked'
  run -0 "$QUERN" heap -o profile.quern --suppress '^leak$' "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '; 0 B leaked'
}

@test "a file of suppressions" {
  printf '\xef\xbb\xbf# Ours\r\n\r\nleak:other\r\n  leak:^le*k$ ' >known
  run -0 "$QUERN" heap -o profile.quern --suppressions known "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '; 0 B leaked, and [0-9.]+ KiB more'
  printf 'leak:other\n{\n' >known
  run -2 "$QUERN" heap -o profile.quern --suppressions known touch has-run
  assert_matches "$output" 'known: line 2: a suppression is a line such as leak:PATTERN'
  [[ ! -e has-run ]]
}

# heaptrack's own libstdc++ adds a block, which is the exceptions' pool.
@test "a real program has heaptrack's count and peak" {
  local script='local t = {} for i = 1, 20000 do t[i % 500] = {tostring(i)} end' peer
  env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o peer lua5.4 -e "$script" >/dev/null 2>&1
  peer=$(heaptrack_print peer.zst | sed -n 's/^calls to allocation functions: \([0-9]*\).*/\1/p')
  record lua5.4 -e "$script"
  assert_equal "$(jq '.events[0].total' report.json)" $((peer - 1)) "allocations"
  "$QUERN" report peer.zst --json >peer.json
  assert_equal "$(jq '.events[2].total' report.json)" "$(jq '.events[2].total - 72704' peer.json)" "peak"
}

@test "where allocations cannot be seen, it says why" {
  echo 'int main(void) { return 0; }' >empty.c
  gcc -static empty.c -o static
  run -125 "$QUERN" heap -o profile.quern ./static
  assert_matches "$output" 'cannot be seen: it must be a dynamic'
  [[ ! -e profile.quern ]]
  echo 'void *malloc(unsigned long size) { static char room[1 << 20]; return room; }' >own.c
  gcc empty.c own.c -o own
  record_ending_with 0 ./own
  assert_matches "$(jq .warnings report.json)" 'has a malloc of its own'
}

# start_churning [ARGUMENT]: sets $program, which ends when descriptor 8 is closed.
start_churning() {
  "$QUERN" doctor | grep -q '^yes  Attaching' || skip "this machine forbids attaching"
  mkfifo input output
  ./churning "$@" <input >output 3>&- &
  program=$!
  exec 8>input
  read -r <output
}

attach_often() {
  start_churning "$@"
  local turn
  for ((turn = 0; turn < ${QUERN_ATTACHES-3}; turn++)); do
    bounded "$QUERN" heap -q -o profile.quern -p "$program" --duration 50ms
  done
  exec 8>&-
  wait "$program"
  "$QUERN" report profile.quern --json >report.json
  # Each of up to three threads holds 64 blocks of under 5,000 bytes.
  jq --exit-status '(.warnings | length == 1) and .events[2].total <= 3 * 64 * 5000
    and (.functions[0] | .name == "refill" and .self.allocations > 0)
    and any(.functions[]; .name == "work")' report.json
}

@test "attaching again and again, by a thread that waits" {
  build churning -no-pie -fno-pie
  attach_often
}

@test "attaching again and again, where all threads are busy in jemalloc" {
  build churning -Wl,-z,now -l:libjemalloc.so.2
  attach_often busy
}

@test "a program with a malloc of its own is left alone" {
  echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }' >own.c
  build churning own.c
  start_churning
  run -125 "$QUERN" heap -o profile.quern -p "$program" --duration 50ms
  assert_matches "$output" 'has a malloc of its own'
  run -1 grep heap.so "/proc/$program/maps"
  exec 8>&-
  wait "$program"
}
