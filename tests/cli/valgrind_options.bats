#!/usr/bin/env bats
# The stand-in's command line, log and processes.

load helpers
load valgrind

# The names under the heading of --help that starts so.
options_in_help() {
  stand_in --help | sed -n "/^$1/,/^\$/p" | grep -o ' -[^ ]*' | tr -d ' ' | sort
}

options_in_manual() {
  # shellcheck disable=SC2016
  sed -n "/^### $1/,/^##/p" "$QUERN_SOURCE_DIR/docs/valgrind.md" | sed -n 's/^| [^|]* | \([^|]*\) |.*/\1/p' |
    grep -o '`-[^`]*`' | tr -d '`' | sort
}

@test "the manual's tables agree with the code's" {
  (($(options_in_help Options | wc -l) > 30))
  diff <(options_in_help Options) <(options_in_manual Working)
  diff <(options_in_help Accepted) <(options_in_manual Harmless)
  diff <(options_in_help Refused) <(options_in_manual Refused)
}

@test "every option in Valgrind's help is known" {
  stand_in --help | grep -o ' -[^ =]*' | tr -d ' ' | sort -u >known
  for tool in callgrind cachegrind massif; do
    valgrind --tool=$tool --help-debug
  done | sed -E 's/<(n|level)>=/N=/' | grep -oE '^ +--[[:alnum:]-]+' | tr -d ' ' | sort -u >theirs
  (($(wc -l <theirs) > 100))
  assert_equal "$(comm -13 known theirs)" "" "unknown options"
}

@test "it answers probes as Valgrind does" {
  assert_matches "$(stand_in --version)" '^valgrind-3\.[0-9]+\.[0-9]+'
  assert_equal "$("$QUERN" valgrind --version)" "$(stand_in --version)" version
  run -1 stand_in
  assert_matches "$output" 'no program specified'
}

@test "what cannot be done is refused by name, before the program runs" {
  for option in --tool=memcheck --simulate-wb=yes --separate-recs=3 --separate-callers2=main \
    --collect-bus=yes --dump-line=maybe --cachegrind-out-file=x --I1=1000,3,64 --log-fd=77 --fn-skip; do
    run -1 stand_in --tool=callgrind "$option" touch ran
    assert_matches "$output" "$(sed -E 's/^--tool=|=.*//' <<<"$option")"
  done
  run -1 stand_in touch ran
  assert_matches "$output" 'memcheck is not supported'
  run -1 stand_in --tool=callgrind --dump-inst=yes touch ran
  assert_matches "$output" "did you mean '--dump-instr'"
  run -1 stand_in --tool=callgrind --callgrind-out-file=missing/out touch ran
  assert_matches "$output" 'missing/out: No such file'
  run -1 stand_in --tool=callgrind '--log-file=%q{NOT_SET}' touch ran
  assert_matches "$output" 'NOT_SET is not set'
  [[ ! -e ran ]]
  callgrind plain --simulate-wb=no --separate-callers=0 --smc-check=all --memcheck:leak-check=full
}

@test "a program that cannot run gives a shell's status" {
  run -127 stand_in --tool=callgrind no-such-program
  touch plain
  run -126 stand_in --tool=callgrind ./plain
  assert_matches "$output" 'cannot run ./plain'
}

@test "later sources of options overrule earlier ones" {
  mkdir "$HOME"
  printf '\xef\xbb\xbf--callgrind:callgrind-out-file=out.home\r\n-q --cachegrind:nonsense\r\n' >"$HOME/.valgrindrc"
  stand_in --tool=callgrind true
  export VALGRIND_OPTS='--tool=callgrind  --callgrind-out-file=out.variable'
  stand_in true
  echo --callgrind-out-file=out.here >.valgrindrc
  stand_in true
  stand_in --callgrind-out-file=out.line -- true
  assert_equal "$(echo out.*)" "out.here out.home out.line out.variable" files
  rm out.*
  chmod o+w .valgrindrc
  stand_in true
  stand_in --command-line-only=yes --tool=cachegrind true
  assert_matches "$(echo *out.*)" '^cachegrind.out.[0-9]+ out.variable$'
}

@test "the program keeps its process id, has no child, and knows that it runs under Valgrind" {
  WHO=me "$LINKS/valgrind" --tool=callgrind '--callgrind-out-file=%q{WHO}%%.%p' --log-file=log.%p \
    ./valgrind_user looks_around >seen &
  wait $!
  assert_equal "$(cat seen)" "$! 1 -1" "what it saw"
  assert_equal "$(header "me%.$!" pid)" $! pid
  assert_matches "$(cat "log.$!")" "^==$!== Command: ./valgrind_user looks_around"
  assert_matches "$(cat "log.$!")" "^==$!== Collected : $(header "me%.$!" summary)\$"
}

@test "the program has the descriptors and the environment that it was given" {
  local look=(sh -c 'ls /proc/$$/fd; env | grep -v ^_=')
  "${look[@]}" >native
  "$LINKS/valgrind" -q --tool=callgrind "${look[@]}" >counted
  diff native counted
}

@test "the log's closing lines are Valgrind's, with rates that follow from the file" {
  local options=(--cache-sim=yes --branch-sim=yes ./valgrind_user plain)
  shape() { sed -En '/Events|I   refs/,$ { s/[0-9][0-9,.]*( |%|$|=)/N\1/g; s/ +//g; p }' "$1"; }
  for tool in cachegrind callgrind; do
    valgrind --tool=$tool --$tool-out-file=real --log-file=real.log "${options[@]}"
    stand_in --tool=$tool --$tool-out-file=out --log-fd=9 "${options[@]}" 9>out.log
    diff <(shape real.log) <(shape out.log)
  done
  read -r _ reads writes _ read_misses write_misses _ <<<"$(header out summary)"
  rate=$(awk "BEGIN { printf \"%.1f\", 100 * ($read_misses + $write_misses) / ($reads + $writes) }")
  assert_matches "$(cat out.log)" "D1  miss rate: +$rate%"
  run -0 callgrind plain
  assert_equal "$output" "" "the quiet log"
}

@test "files are whole when the process ends, however it ends" {
  run -143 callgrind dies
  [[ $(header out totals) && $(figures out leaf) ]]
  callgrind leaves_a_thread
  [[ $(header out totals) && $(figures out spin) ]]
  assemble last_thread -nostdlib -static <<'END'
function _start
  mov $60, %eax
  mov $3, %edi
  syscall
END
  run -3 stand_in --tool=cachegrind --cache-sim=no --cachegrind-out-file=out ./last_thread
  assert_equal "$(header out summary)" 3 instructions
}

@test "a pattern that matches nothing gets a warning, even in a quiet log" {
  run -0 callgrind plain --toggle-collect=midle
  assert_matches "$output" "^==[0-9]+== Warning: 'midle' matches no function; did you mean 'middle'"
}

@test "a forked child has a file and a log of its own" {
  read -r parent child <<<"$(stand_in --tool=callgrind --log-file=log.%p ./valgrind_user forks)"
  [[ $(figures "callgrind.out.$child" leaf) && ! $(figures "callgrind.out.$parent" leaf) ]]
  assert_matches "$(cat "log.$child")" "^==$child== Parent PID: $parent"
}

@test "exec is followed only on request" {
  commands() {
    rm -f cachegrind.out.*
    assert_equal "$(stand_in -q --tool=cachegrind "$@" ./valgrind_user spawns)" hello output
    sed -n 's/^cmd: //p' cachegrind.out.* | LC_ALL=C sort | xargs
  }
  alone='./valgrind_user spawns'
  assert_equal "$(commands)" "$alone" "by default"
  assert_equal "$(commands --trace-children=yes --trace-children-skip=)" "$alone echo hello" traced
  assert_equal "$(commands --trace-children=yes '--trace-children-skip=x,*/ec?o')" "$alone" skipped
  assert_equal "$(commands --trace-children=yes '--trace-children-skip-by-arg=hel*')" "$alone" "by argument"
  stand_in -q --tool=callgrind --trace-children=yes --callgrind-out-file=out env ./valgrind_user plain
  assert_equal "$(header out cmd)" "./valgrind_user plain" "the command after exec"
}

@test "the recorder holds no pipe for a program that has let go of it" {
  mkfifo gate
  # The reader opens the gate only once its input has ended.
  # shellcheck disable=SC2016
  bounded sh -c '"$0" -q --tool=callgrind sh -c "exec >&-; read -r line <gate" | { cat; echo >gate; }' "$LINKS/valgrind"
}
