#!/usr/bin/env bats
# Each failure of `quern count` names its cause, and leaves the output file as it was.

load helpers

# assert_refused STATUS PATTERN PROGRAM
assert_refused() {
  mkdir out
  echo old >out/profile.quern
  run "-$1" bounded "$QUERN" count -o out/profile.quern -- "$3"
  assert_matches "$output" "$2"
  assert_matches "$output" "${3##*/}"
  assert_output_untouched
}

assert_output_untouched() {
  assert_equal "$(ls -A out)" profile.quern "files"
  assert_equal "$(<out/profile.quern)" old "the earlier output"
}

@test "no program" {
  run -2 "$QUERN" count -o profile.quern
  assert_matches "$output" program
  [[ ! -e profile.quern ]]
}

@test "an unknown option" {
  run -2 "$QUERN" count --frobnicate touch ran
  assert_matches "$output" frobnicate
  [[ ! -e ran ]]
}

@test "an empty name" {
  assert_refused 127 'name is empty' ''
}

@test "a missing program" {
  assert_refused 127 'no such file|not found|not exist' ./missing
}

@test "a program that is not on the PATH" {
  assert_refused 127 'no such file|not found|PATH' no-such-program-anywhere
}

@test "a program that is not executable" {
  install -m 644 "$(type -P true)" plain
  assert_refused 126 'not executable|permission' ./plain
}

@test "a folder for a program" {
  mkdir place
  assert_refused 126 'directory|folder' ./place
}

@test "a file that is no program" {
  printf '\0\1\2\3 neither ELF nor a script' >junk
  chmod +x junk
  assert_refused 126 'ELF|format|not a program' ./junk
}

@test "a truncated program" {
  head -c 100 "$(type -P true)" >stump
  chmod +x stump
  assert_refused 126 'truncated|damaged|cut short' ./stump
}

@test "a 32-bit program" {
  assemble narrow -m32 -nostdlib -static <<<'function _start; ud2'
  assert_refused 126 32-bit ./narrow
}

@test "a program for another processor" {
  cp "$(type -P true)" foreign
  printf '\xb7\x00' | dd of=foreign bs=1 seek=18 conv=notrunc status=none # e_machine: AArch64
  assert_refused 126 'aarch64|arm|x86-64' ./foreign
}

@test "a script whose interpreter is missing" {
  echo '#!/no/such/interpreter' >script
  chmod +x script
  assert_refused 127 /no/such/interpreter ./script
}

@test "a script that is its own interpreter" {
  echo "#!$PWD/endless" >endless
  chmod +x endless
  assert_refused 126 'interpreter|levels' ./endless
}

@test "a program whose loader is missing" {
  build ending -Wl,--dynamic-linker=/no/such/loader
  assert_refused 127 /no/such/loader ./ending
}

@test "an output in a missing folder is noticed before the run" {
  run -125 "$QUERN" count -o absent/profile.quern -- touch ran
  assert_matches "$output" 'absent/profile.quern.*(no such file|not exist)'
  [[ ! -e ran ]]
}

@test "an output that is a folder is noticed before the run" {
  mkdir place
  run -125 "$QUERN" count -o place -- touch ran
  assert_matches "$output" 'place.*(directory|folder)'
  [[ ! -e ran ]]
}

@test "the program is not replaced by its own profile" {
  cp "$(type -P true)" program
  run -125 "$QUERN" count -o program -- ./program
  assert_matches "$output" 'the program itself'
  cmp program "$(type -P true)"
}

@test "the profile is not mixed into the program's output" {
  run -2 "$QUERN" count -o - -- touch ran
  assert_matches "$output" 'standard output'
  [[ ! -e ran ]]
}

# on_own_disk MOUNT-OPTIONS SCRIPT: runs the script with a new file system at ./disk.
on_own_disk() {
  mkdir disk
  unshare --map-root-user --mount mount -t tmpfs none disk || skip "cannot mount a file system"
  run unshare --map-root-user --mount bash -c "mount -t tmpfs -o $1 none disk && $2"
}

@test "an output on a read-only disk is noticed before the run" {
  on_own_disk ro "'$QUERN' count -o disk/profile.quern -- touch ran"
  assert_equal "$status" 125 "exit status"
  assert_matches "$output" 'profile.quern.*read-only'
  [[ ! -e ran ]]
}

@test "a full disk" {
  on_own_disk size=8k "echo old >disk/profile.quern
    '$QUERN' count -o disk/profile.quern -- true
    status=\$?
    cp -r disk out
    exit \$status"
  assert_equal "$status" 125 "exit status"
  assert_matches "$output" 'profile.quern.*(no space|full)'
  assert_output_untouched
}

@test "a limit on the size of files" {
  mkdir out
  echo old >out/profile.quern
  run -125 prlimit --fsize=1024 "$QUERN" count -o out/profile.quern -- true
  assert_matches "$output" 'profile.quern.*too large'
  assert_output_untouched
}

@test "a truncated or damaged recording" {
  count true
  local size
  size=$(stat --format=%s profile.quern)
  head -c $((size / 2)) profile.quern >half.quern
  run -2 "$QUERN" report half.quern
  assert_matches "$output" 'half.quern.*(truncated|cut short)'
  printf 'scribble' | dd of=profile.quern bs=1 seek=$((size / 2)) conv=notrunc status=none
  run -2 "$QUERN" report profile.quern
  assert_matches "$output" 'profile.quern.*(damaged|checksum)'
}

@test "too little address space" {
  ldd "$QUERN" | grep -q libasan && skip "the sanitizer itself needs more"
  # shellcheck disable=SC2016
  run -125 bash -c 'ulimit -v 1500000 && exec "$0" count -o profile.quern -- true' "$QUERN"
  assert_matches "$output" 'ulimit -v'
}
