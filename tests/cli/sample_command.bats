#!/usr/bin/env bats
# `quern sample` and `quern doctor` as commands, and that the sampled program notices nothing.

load sample

teardown() {
  exec 8>&-
}

# Starts a program that deletes its file, and ends when descriptor 8 is closed.
start_server() {
  cp "$BATS_FILE_TMPDIR/timed" server
  mkfifo input output
  ./server server <input >output 3>&- &
  SERVER=$!
  exec 8>input
  read -r <output
}

assert_server_unharmed() {
  exec 8>&-
  wait "$SERVER"
}

@test "system calls, signals, small stacks and sandboxes are as without" {
  build unharmed
  for scenario in system_calls every_signal own_urgent_signal small_stack small_alternate_stacks \
    little_address_space guard_page_in_stack sandbox; do
    ./unharmed "$scenario"
    sample denied ./unharmed "$scenario"
  done
  sample user ./unharmed system_calls
}

@test "the environment, descriptors and limits are the user's own, in children too" {
  local script='env | grep -v ^_=; ls /proc/self/fd; ulimit -n; exit 7'
  export LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0
  run -7 sh -c "$script"
  local native=$output
  run -7 "$QUERN" sample -q -o profile.quern sh -c "$script"
  assert_equal "$output" "$native" "output"
}

@test "children that could not load the library hear nothing of it" {
  echo 'int main(void) { return 0; }' >empty.c
  gcc -m32 empty.c -o narrow
  gcc -fsanitize=address empty.c -o sanitized
  run -0 "$QUERN" sample -q -o profile.quern sh -c './narrow && ./sanitized'
  assert_equal "$output" "" "output"
}

@test "attaching until Ctrl-C finds the names of a deleted program, and leaves it running" {
  require "Attaching"
  choose_route perf
  start_server
  mkfifo messages
  "${SAMPLE[@]}" -o profile.quern -p "$SERVER" 2>messages 3>&- 8>&- &
  local recorder=$!
  { read -r && sleep 0.4 && kill -INT "$recorder" && cat; } <messages >summary.txt
  wait "$recorder"
  read_samples
  assert_path samples '^_start;.*;main;server;heavy;burn;spin '
  assert_report '.locks[0] | .name == "news" and (.waiters | index("serve_idly"))'
  assert_server_unharmed
}

@test "attaching without perf events gives waits, and with ptrace the rest" {
  require "Attaching"
  start_server
  sample denied -p "$SERVER" --duration 0.3
  assert_report '.locks[0].name == "news" and any(.warnings[]; test("--route ptrace"))'
  sample ptrace -p "$SERVER" --duration 300ms
  assert_path samples ';main;server;heavy;burn'
  assert_server_unharmed
}

@test "the whole system" {
  require "Sampling the whole system"
  start_server
  sample perf -a --duration 0.3
  "$QUERN" report profile.quern --process "$SERVER" --json >report.json
  rm profile.quern
  assert_report 'any(.functions[]; .name == "heavy" and .inclusive.samples > 0)'
  assert_server_unharmed
}

@test "a script without an interpreter, and a count, run as in a shell" {
  echo "exit \$1" >script
  chmod +x script
  run -5 "$QUERN" sample -q -o profile.quern ./script 5
  run -5 "$QUERN" heap -q -o profile.quern ./script 5
  run -5 "$QUERN" sample -q -o profile.quern "$QUERN" count -q -o count.quern ./script 5
}

@test "a recorder that was stopped says that samples were lost" {
  require "Sampling with perf"
  build unharmed
  run -0 "$QUERN" sample -F 5000 -o profile.quern ./unharmed stopped_recorder
  assert_matches "$output" 'samples were lost'
}

@test "threads are followed when descriptors are scarce" {
  build unharmed
  (ulimit -n 64 && sample denied ./unharmed many_sleepers)
  assert_report '.events[2].total >= 100 * 0.09e9'
}

@test "a program that cannot run has the shell's status, and leaves no file" {
  touch plain
  run -127 "$QUERN" sample -o profile.quern ./missing
  run -126 "$QUERN" sample -o profile.quern ./plain
  assert_matches "$output" 'plain: Permission denied'
  [[ ! -e profile.quern ]]
}

@test "wrong use and missing rights are explained" {
  run -2 "$QUERN" sample -e cycels true
  assert_matches "$output" "no event 'cycels'.*cycles"
  run -2 "$QUERN" sample -F 0 true
  run -2 "$QUERN" sample -a true
  run -125 "$QUERN" sample -p 2147483647
  assert_matches "$output" 'no running process'
  run -125 "$BATS_FILE_TMPDIR/without_perf" "$QUERN" sample -e page-faults true
  assert_matches "$output" '-e needs perf events.*seccomp.*--cap-add PERFMON'
  allows "Hardware counters" || ! allows "Sampling with perf" || {
    run -125 "$QUERN" sample -e cycles true
    assert_matches "$output" 'no hardware counters'
  }
}

@test "the doctor finds that perf events are denied, and says how to allow them" {
  run -0 "$BATS_FILE_TMPDIR/without_perf" "$QUERN" doctor
  assert_matches "$output" '^no +Sampling with perf events: a seccomp filter'
  assert_matches "$output" 'To allow it: .*docker run --cap-add PERFMON'
  assert_matches "$output" '^yes +Sampling without perf events'
}
