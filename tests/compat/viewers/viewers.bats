#!/usr/bin/env bats
# Exports, as the viewers that are costly to install read them. `./dev compat viewers` runs this.
bats_require_minimum_version 1.5.0

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  python3 -B "$BATS_TEST_DIRNAME/../../cli/support/pprof_files.py"
  cc -O2 -g "$BATS_TEST_DIRNAME/../../../examples/unescape_slow.c" -o unescape
  "$QUERN" count -q -o graph.quern -- ./unescape >/dev/null
  "$QUERN" count -q --stacks -o stacks.quern -- ./unescape >/dev/null
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
}

@test "go tool pprof gives each function its self cost" {
  local file
  for file in graph.quern stacks.quern dropping.pb; do
    "$QUERN" convert "$file" --to pprof -o out
    "$QUERN" report "$file" --json | jq -r '.events[0].name as $event | .functions |
      group_by(.name)[] | "\(map(.self[$event]) | add) \(.[0].name)"' | grep -v '^0' | sort >ours
    go tool pprof -top -noinlines -nodefraction=0 -unit=B out |
      sed -En 's/^ *([1-9][0-9]*)B? .*% +(.*)/\1 \2/p' | sort >theirs
    [[ -s ours ]]
    diff ours theirs
  done
}

@test "go tool pprof shows labels, inlined frames and the chosen event" {
  "$QUERN" convert shop.pb --event cpu --to pprof -o out
  run -0 go tool pprof -top -tagfocus=user=ann out
  [[ $output =~ 500ns[^$'\n']*round\ \(inline\) && $output == *'for 800ns'* ]]
}

@test "speedscope reads pprof and folded stacks" {
  local format
  for format in pprof folded; do
    "$QUERN" convert shop.pb --to "$format" -o "shop.$format"
    run -0 node "$BATS_TEST_DIRNAME/speedscope.mjs" "$SPEEDSCOPE" "shop.$format"
    [[ $output == *'|2 (18%)|main'* ]]
  done
}

@test "KCachegrind opens exports without a complaint" {
  local file
  for file in graph.quern stacks.quern shop.pb; do
    "$QUERN" convert "$file" --to callgrind -o callgrind.out
    run -0 xvfb-run --auto-servernum dbus-run-session "$BATS_TEST_DIRNAME/kcachegrind.sh" callgrind.out
    [[ $output != *callgrind.out* ]]
  done
  sed -i 's/^fn=/nf=/' callgrind.out
  run -0 xvfb-run --auto-servernum dbus-run-session "$BATS_TEST_DIRNAME/kcachegrind.sh" callgrind.out
  [[ $output == *callgrind.out* ]]
}
