#!/usr/bin/env bats
# Children and new programs are counted into the same file. `child` ticks 100 times.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# assert_children COUNT [OTHER-TICKS]
assert_children() {
  local ticks=$(($1 * 100 + ${2-0}))
  assert_calls child "$1"
  assert_function tick "$ticks" $((2 * ticks)) $((2 * ticks))
}

@test "a forked child does not count its parent's past again" {
  count_scenario processes forks
  assert_children 3 7
  assert_calls forks 1
}

@test "processes can be told apart" {
  count_scenario processes forks
  "$QUERN" report profile.quern --by thread --json >threads.json
  assert_equal "$(jq '.threads | length' threads.json)" 4 "rows"
}

@test "vfork shares memory until exec" {
  count_scenario processes vforks
  assert_children 1 1
  assert_edge vforks tick 1 2
  assert_calls vforks 1
}

@test "clone and clone3" {
  count_scenario processes clones
  assert_children 3
}

@test "posix_spawn, failing and succeeding" {
  count_scenario processes spawns
  assert_children 1
}

@test "exec keeps the counts from before it, and returns when it fails" {
  count_scenario processes execs
  assert_children 1 7
  assert_calls main 2
}

@test "exec of a descriptor" {
  count_scenario processes execs_descriptor
  assert_children 1
}

@test "exec from a second thread" {
  count_scenario processes execs_from_thread
  assert_children 1 7
}

@test "fork while another thread runs" {
  count_scenario processes forks_beside_thread
  assert_children 20
}

@test "a shell's pipelines, substitutions and scripts" {
  build_once processes
  printf '#!/bin/sh\n./processes child\necho "from a script"\n' >script
  chmod +x script
  # shellcheck disable=SC2016
  count bash -c './processes child | ./processes child; echo "$(./script)" | tr a-z A-Z'
  assert_children 3
}

@test "make -j" {
  build_once processes
  printf 'all: 1 2 3 4 5 6\n1 2 3 4 5 6:\n\t@./processes child\n' >Makefile
  count make --silent -j3
  assert_children 6
}

@test "a daemon is saved as cut short, and goes on" {
  build_once processes
  mkfifo go "done"
  count_ending_with 0 ./processes daemonizes
  echo | bounded tee go
  assert_equal "$(bounded cat "done")" 1.5 "what the daemon wrote afterwards"
  assert_children 1
  assert_matches "$(jq '.warnings' report.json)" 'cut short'
}

@test "a 32-bit child runs natively, with a warning" {
  assemble narrow -m32 -nostdlib -static <<'END'
function _start
  mov $1, %eax
  mov $42, %ebx
  int $0x80
END
  run ./narrow
  ((status == 42)) || skip "the kernel runs no 32-bit programs"
  run --separate-stderr -0 "$QUERN" count -o profile.quern -- sh -c './narrow; echo $?'
  assert_equal "$output" 42 "the child's status"
  assert_matches "$stderr" 'narrow.*32-bit|32-bit.*narrow'
}

@test "a set-uid child runs natively, with a warning" {
  ((EUID == 0)) || skip "only root can make a program that changes user"
  install -m 4755 -o 65534 "$(type -P id)" privileged
  count sh -c './privileged -u; true'
  assert_matches "$(jq '.warnings' report.json)" 'privileged'
}

@test "a program that root starts as another user is counted" {
  ((EUID == 0)) || skip "only root can change user"
  local shared
  shared=$(mktemp -d /tmp/quern-test.XXXXXX)
  cp -r "$(dirname "$QUERN")"/../{bin,libexec} "$shared"
  chmod -R a+rX "$shared"
  QUERN=$shared/bin/quern count setpriv --reuid=65534 --regid=65534 --clear-groups id -u
  rm -r "$shared"
  jq --exit-status 'any(.functions[]; .object | test("(^|/)id$"))' report.json
}

@test "exec refuses what the kernel refuses" {
  count_scenario launches refusals
}

@test "a program that is open for writing is not executed" {
  printf '%s\n' 6.8 "$(uname -r)" | sort --version-sort --check=quiet || skip "needs Linux 6.8"
  count_scenario launches busy_file
  assert_equal "$(<counted.out)" "open for writing: 26" "ETXTBSY"
}

@test "exec of a file in memory" {
  count_scenario launches from_memory
  assert_children 1
}

@test "scripts may interpret scripts five deep" {
  count_scenario launches script_chain
  assert_children 4
}

@test "children that share memory leave none of it in use" {
  count_scenario launches lodgers
  assert_calls lodge 200
  assert_function tick 200 400 400
}

@test "a signal to the whole process group arrives once" {
  build_once launches
  run -0 bounded setsid --wait "$QUERN" count -q -o profile.quern -- ./launches signals_group
  assert_equal "$output" 1 "signals"
}

@test "a child in a new IPC namespace goes on, with a warning" {
  unshare --map-root-user --ipc true || skip "cannot make a namespace"
  count unshare --map-root-user --ipc --fork echo hello
  assert_matches "$(jq '.warnings' report.json)" 'IPC namespace'
}

@test "a segment that a killed translator left is removed, and no other" {
  build_once launches
  count_ending_with 0 ./launches abandons_segments
  read -r abandoned other <counted.out
  ipcrm --shmem-id "$other"
  ((abandoned >= 0))
  run ! ipcrm --shmem-id "$abandoned"
}

assemble_far_jump() {
  assemble far -nostdlib -static <<'END'
function _start
  call step
  ljmp *(%rsp)
function step
  nop
  ret
END
}

@test "a program that cannot be followed is counted up to there" {
  assemble_far_jump
  run -125 "$QUERN" count -q -o profile.quern -- ./far
  assert_matches "$output" 'cannot follow.*profile.quern'
  read_profile
  assert_total 3
  assert_function step 1 2 2
  assert_matches "$(jq '.warnings' report.json)" 'ended early.*cannot follow'
}

@test "a child that cannot be followed costs neither the profile nor the exit status" {
  assemble_far_jump
  build_once processes
  count_ending_with 7 sh -c './far; echo $?; ./processes child; exit 7'
  assert_equal "$(<counted.out)" 125 "the child's status"
  assert_function step 1 2 2
  assert_children 1
  assert_matches "$(jq '.warnings' report.json)" 'ended early.*cannot follow'
}

@test "int 0x80 makes simple system calls, and keeps rcx and r11" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $4, %eax
  mov $1, %ebx
  mov $.Ltext, %ecx
  mov $3, %edx
  mov $40, %r11d
  int $0x80
  sub $.Ltext, %ecx
  lea (%rax, %r11), %ebx
  add %ecx, %ebx
  mov $1, %eax
  int $0x80
.Ltext: .ascii "hi\n"
END
  count_ending_with 43 ./program
  assert_equal "$(<counted.out)" hi "output"
  assert_total 11
}

@test "the shared memory of a process that has ended is given back" {
  # shellcheck disable=SC2016 # the counted shell expands them
  count_ending_with 0 sh -c 'for i in $(seq 30); do /bin/true; done; grep -c SYSV /proc/$PPID/maps'
  (($(cat counted.out) >= 2 && $(cat counted.out) < 12)) || fail "the recorder holds $(cat counted.out) segments"
}
