#!/usr/bin/env bats
# `quern count` leaves the program's input, output and exit status alone, and writes one file.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# assert_ends EXPECTED ARGUMENT...: `ending` ends so under quern too, and its profile is whole.
assert_ends() {
  assert_equal "$(support how_it_ends ./ending "${@:2}")" "$1" "native ending"
  rm -f profile.quern
  assert_equal "$(support how_it_ends "$QUERN" count -q -o profile.quern -- ./ending "${@:2}")" \
    "$1" "ending under quern"
  read_profile
  assert_function tick 1000 2000 2000
  (($(figure main inclusive.Ir) > $(figure finish inclusive.Ir)))
  (($(figure finish inclusive.Ir) >= $(figure finish self.Ir) + 2000))
}

@test "the exit status is the program's" {
  build ending
  assert_ends "status 0" exit 0
  assert_ends "status 125" exit 125
  assert_ends "status 139" exit 139
  assert_ends "status 255" _exit 255
}

@test "death by a signal is passed on" {
  build ending
  assert_ends "signal SIGTERM" raise "$(kill -l TERM)"
  assert_ends "signal SIGINT" raise "$(kill -l INT)"
  assert_ends "signal SIGKILL" raise "$(kill -l KILL)"
  assert_ends "signal SIGABRT" abort
}

@test "a crash is passed on" {
  build ending
  assert_ends "signal SIGSEGV" crash
}

@test "standard input and output pass through, and the summary stays out of them" {
  head -c 300000 "$QUERN" >input
  "$QUERN" count -o profile.quern -- cat <input >from_file
  cmp input from_file
  head -c 300000 input | "$QUERN" count -o profile.quern -- cat | cmp input
}

@test "input that the program does not read is left for the next reader" {
  printf abcdef | {
    "$QUERN" count -q -o profile.quern -- dd bs=2 count=1 status=none >first
    cat >rest
  }
  assert_equal "$(<first) $(<rest)" "ab cdef" "the two parts"
}

@test "with -q, standard error holds only what the program wrote" {
  run --separate-stderr -0 "$QUERN" count -q -o profile.quern -- sh -c 'echo out; echo error >&2'
  assert_equal "$output" out "standard output"
  assert_equal "$stderr" error "standard error"
}

@test "arguments arrive as they are, even those that look like quern's options" {
  run -0 "$QUERN" count -q -o profile.quern printf '[%s]' -o '' 'two words' --help -- $'\xff'
  assert_equal "$output" $'[-o][][two words][--help][--][\xff]' "arguments"
}

@test "the environment arrives as it is" {
  run -0 env -i A=1 'B=two words' EMPTY= "$QUERN" count -q -o profile.quern -- "$(type -P env)"
  assert_equal "$output" $'A=1\nB=two words\nEMPTY=' "environment"
}

@test "without -o each run gets a new file, and report takes the newest" {
  build mutual_recursion
  "$QUERN" count -q ./mutual_recursion 1
  touch -d '1 minute ago' ./*.quern
  "$QUERN" count -q ./mutual_recursion 9
  local files=(*.quern)
  assert_equal "${#files[@]}" 2 "number of files"
  "$QUERN" report --json >report.json
  assert_calls odd 5
}

@test "-o replaces the file, whatever its extension, and leaves no other" {
  build mutual_recursion
  mkdir out
  echo old >out/result.txt
  "$QUERN" count -q -o out/result.txt ./mutual_recursion 9
  assert_equal "$(ls -A out)" result.txt "files"
  "$QUERN" report out/result.txt --json >report.json
  assert_calls odd 5
}

@test "a relative -o is not moved by the program's change of folder" {
  mkdir elsewhere
  count sh -c 'cd elsewhere'
  assert_equal "$(ls -A elsewhere)" "" "files in the other folder"
}

@test "a profile annotates after the program and its source are deleted" {
  cp "$QUERN_SOURCE_DIR/examples/sorted_list_slow.c" gone.c
  gcc -O2 -g gone.c -o gone
  count ./gone 300
  "$QUERN" annotate profile.quern link_sorted --asm >before.txt
  rm gone gone.c
  run -0 "$QUERN" annotate profile.quern link_sorted --asm
  assert_matches "$output" 'while \(\*place && '
  assert_matches "$output" '\bret\b'
  assert_equal "$output" "$(<before.txt)" "annotation"
}

@test "a program that deletes its file while it runs keeps its names" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $87, %eax     # unlink(argv[0])
  mov 8(%rsp), %rdi
  syscall
  call afterwards
  exit
function afterwards
  ret
END
  count_ending_with 0 ./program
  [[ ! -e program ]]
  assert_function afterwards 1 1 1
}
