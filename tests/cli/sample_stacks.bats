#!/usr/bin/env bats
# The stacks and names that `quern sample` finds.

load sample

@test "deep recursion, and a large frame below callers that alternate" {
  for route in denied perf; do
    sample_timed "$route" deep
    assert_times {frequent_caller,rare_caller,descend}.cpu_ns descend.off_cpu_ns
    assert_whole_stacks
  done
}

@test "without the library, a stack beyond the copy says that it is in doubt" {
  sample perf --no-preload "$BATS_FILE_TMPDIR/timed" deep
  assert_path samples '^\(unverified\);_start;.*;main;deep;[a-z]+_caller;large_frame'
  assert_report 'any(.warnings[]; test("unverified"))'
}

@test "signal frames, alloca and the vDSO, with frame pointers and without" {
  build timed -O0
  for program in ./timed "$BATS_FILE_TMPDIR/timed"; do
    sample denied "$program" odd_frames
    assert_times {get_signal,sleep_below_alloca}.off_cpu_ns get_signal.cpu_ns
    assert_path off_cpu_ns '^_start;.*;main;odd_frames;sleep_below_alloca;nap;'
    assert_matches "$(cat profile.folded)" '^_start;.*;main;odd_frames;get_signal;.*;handle_signal;nap;'
    assert_whole_stacks
  done
}

@test "a static 32-bit program" {
  build timed -m32 -static -DSTATIC
  sample perf ./timed locks
  assert_times want_mutex.off_cpu_ns
  assert_path samples ';main;locks;work_while_holding;burn;spin '
  assert_report '.locks[0].name == "table.shards[2].mutex"'
}

@test "without perf events a static program has its waits, and says what it lacks" {
  build timed -static -DSTATIC
  sample denied ./timed locks
  assert_times want_mutex.off_cpu_ns
  assert_report 'any(.warnings[]; test("has no stack.*--route ptrace"))'
}

@test "generated code is named by a map that is written last" {
  for route in denied perf; do
    sample_timed "$route" generated 2>map-path
    rm "$(cat map-path)"
    assert_times made_at_run_time.cpu_ns
    assert_path samples ';main;generated;made_at_run_time '
  done
}

@test "libraries that are loaded at one address in turn, and deleted" {
  for route in denied perf; do
    for name in first second; do
      gcc -O1 -shared -fPIC -x c - -o "$name.so" \
        <<<"void $name(void) { for (volatile int i = 0; i < 5000000; i++); }"
    done
    sample_timed "$route" plugins ./first.so first ./second.so second
    assert_times {first,second}.cpu_ns
  done
}

@test "a program in another mount namespace" {
  unshare --mount true || skip "only root can make one"
  mkdir hidden
  for route in denied perf; do
    # shellcheck disable=SC2016
    sample "$route" unshare --mount sh -c 'mount -t tmpfs none hidden && cp "$1" hidden && hidden/timed child' \
      sh "$BATS_FILE_TMPDIR/timed"
    assert_path samples ';main;child;light;burn'
  done
}
