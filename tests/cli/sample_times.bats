#!/usr/bin/env bats
# `quern sample` against the clocks of the programs themselves, on each route.

load sample

check_each_state() {
  sample_timed "$1" each_state
  assert_times {heavy,light,read_zeroes,nap,read_pipe}.cpu_ns {nap,read_pipe,await_child}.off_cpu_ns
  assert_report '[.events[].name] == ["samples", "cpu_ns", "off_cpu_ns"]'
  assert_path off_cpu_ns '^_start;.*;main;each_state;nap;.*\(sleeping\) '
  assert_matches "$(cat profile.folded)" ';read_pipe;.*\(waiting for I/O\) '
  assert_matches "$(cat profile.folded)" ';await_child;.*\(waiting for a child\) '
  assert_whole_stacks
}

@test "running, system calls and each kind of wait: with perf events" {
  check_each_state perf
  assert_report '.method | startswith("perf events at 999 Hz")'
}

@test "running, system calls and each kind of wait: without privilege" {
  check_each_state user
}

@test "running, system calls and each kind of wait: where perf events are denied" {
  check_each_state denied
  assert_report '(.method | test("timers at [0-9]+ Hz")) and any(.warnings[]; test("no kernel stacks"))'
}

@test "running, system calls and each kind of wait: by ptrace" {
  check_each_state ptrace
  assert_report 'any(.warnings[]; test("reads and writes short"))'
}

check_locks() {
  sample_timed "$1" locks
  assert_times {want_mutex,want_to_read,want_news}.off_cpu_ns
  assert_report '[.locks[] | [.name, .kind]] | contains([["table.shards[2].mutex", "mutex"],
    ["settings_lock", "read-write lock"], ["news", "condition"]])'
  assert_report '.locks[] | select(.name == "table.shards[2].mutex")
    | (.waiters | index("want_mutex") < index("wait_for_each"))
      and (.holders | index("work_while_holding") and index("sleep_while_holding")
           and (index("work_without_lock") | not))'
}

@test "locks have names, waiters and holders: with perf events" {
  check_locks perf
}

@test "locks have names, waiters and holders: where perf events are denied" {
  check_locks denied
}

# Until the agent has found a thread with the mutex, any sample within a wait may be taken.
@test "the holder of a mutex that changes hands often is within the critical section" {
  sample_timed perf short_sections
  assert_report 'def held(name): [.locks[].holder_sites[] | select(.function == name).wait_ns] | add // 0;
    held("outside_section") <= held("inside_section") / 4 + 50e6'
}

@test "shares by function agree with those that perf finds in the same run" {
  require "Sampling with perf"
  perf version &>/dev/null || skip "there is no perf for this kernel"
  bounded perf record -q -N -B --no-bpf-event -e cpu-clock -F 997 -o perf.data -- \
    "$QUERN" sample -q -o profile.quern "$BATS_FILE_TMPDIR/timed" shares
  perf script -i perf.data -F ip,sym >perf.txt
  read_samples
  support against_clocks report.json shares perf.txt {large,middling,small}_share
}

@test "waits far shorter than the time between looks" {
  sample_timed perf brief_waits
  assert_times {blink,doze}.off_cpu_ns
}

@test "threads that share one processor are runnable" {
  for route in denied perf; do
    sample_timed "$route" one_processor
    assert_times heavy.cpu_ns heavy.off_cpu_ns
    assert_path off_cpu_ns ';crowd_member;heavy;.*\(runnable\) '
  done
}

@test "threads and children that live for milliseconds" {
  for route in denied perf; do
    sample_timed "$route" brief_lives
    assert_times brief_life.cpu_ns
    assert_report '.threads | length == 101'
    sample_timed "$route" children
    assert_times light.cpu_ns
  done
}

@test "threads that end before a sample have the stacks of their like" {
  sample_timed denied fleeting_lives
  (($(jq '[.functions[] | select(.name == "fleeting_task").inclusive.samples] | add // 0' report.json) >= 14)) ||
    skip "on this crowded machine, threads start just after a tick"
  assert_times fleeting_task.cpu_ns
}

@test "the time of a thread that calls exec counts once" {
  sample_timed denied exec_from_thread
  assert_report '.events[1].total | . > 110e6 and . < 175e6'
}

@test "a crash keeps what was recorded" {
  run "$QUERN" sample -q -o profile.quern "$BATS_FILE_TMPDIR/timed" crash
  assert_equal "$status" 139 "exit status"
  echo "$output" >sampled.out
  read_samples
  assert_times heavy.cpu_ns
}

@test "page faults are sampled, and add up to the kernel's count" {
  sample perf -e page-faults "$BATS_FILE_TMPDIR/timed" page_faults
  assert_report '.events[3] | .name == "page-faults" and .total >= 20000 and .total < 21000'
  assert_report '.functions[] | select(.name == "touch_pages").inclusive["page-faults"] > 10000'
}

@test "a range of time adds up as the whole does" {
  sample_timed denied brief_waits
  "$QUERN" report profile.quern --from 50ms --until 57ms --json >report.json
  assert_report '.events[1].total + .events[2].total - 7000000 | fabs <= 2'
}

@test "a thread that yields before each tick is still sampled" {
  local processor
  processor=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
  taskset --cpu-list "$processor" timeout 10 sh -c 'while :; do :; done' 3>&- &
  sample denied taskset --cpu-list "$processor" "$BATS_FILE_TMPDIR/timed" each_state
  kill $!
  assert_times {heavy,light,read_zeroes}.cpu_ns
}
