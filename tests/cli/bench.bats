#!/usr/bin/env bats
# quern bench. Verdicts on real times are for ./dev bench; those here are against doctored baselines.

load reading

# Each round of its loop is five instructions.
build_spinner() {
  cat >spin.c <<END
#include <stdlib.h>
static volatile int sink;
__attribute__((noinline)) static void steady(void) { for (int i = 0; i < 200000; i++) sink++; }
__attribute__((noinline)) static void changing(void) {
  for (int i = 0; i < $1; i++) sink++;
}
int main(void) {
  steady();
  changing();
  void *volatile block = malloc(${2:-1000});
  free(block);
}
END
  gcc -O1 -g spin.c -o spin
}

suite() {
  printf '%s\n' "$@" >quern-bench.ini
}

@test "the file that --init writes runs, and is not written twice" {
  "$QUERN" bench --init
  expect '[.benchmarks[] | .name, .measures[].name]' '["example","instructions","wall"]' bench --runs 3
  refuses 'File exists' bench --init
  [[ ! -e .quern-bench ]]
}

@test "a rise in instructions is measured exactly, placed, and held to its limit" {
  suite 'measures = instructions' 'limits = instructions = 1%' '[spin]' 'command = ./spin'
  build_spinner 1000
  "$QUERN" bench --save main
  expect '.benchmarks[0].measures[0].verdict' '"same"' bench --against main
  build_spinner 2000
  expect '.benchmarks[0].measures[0] | [.value - .base, .verdict, .exceeds_limit, .function, .line]' \
    '[5000,"worse",false,"changing",5]' bench --against main
  build_spinner 4000
  run -1 "$QUERN" bench --against main
  grep -E 'spin +instructions .* WORSE, over 1% +changing +spin.c:5$' <<<"$output"
  build_spinner 10
  expect '.benchmarks[0].measures[0].verdict' '"better"' bench --against main
}

@test "one command needs no file, and a comparison takes its baseline's measures" {
  build_spinner 1000 1000
  "$QUERN" bench --save 'feature/../x' -m peak-heap,cycles -- ./spin
  build_spinner 1000 3000
  expect '.benchmarks[0].measures | [.[].name, (.[1] | .base, .value, .verdict, .line)]' \
    '["cycles","peak-heap",1000,3000,"worse",10]' bench --against 'feature/../x' ./spin
  [[ $(ls .quern-bench) == 'feature%2F..%2Fx' ]]
}

@test "set-up, input and preparation happen in the file's folder, and output is kept out" {
  mkdir below
  echo hello >in.txt
  suite 'setup = echo all >>log' '[one]' 'setup = echo own >>log' 'prepare = echo p >>log' \
    'command = cat >>log; echo noise; echo noise >&2' 'input = in.txt' 'measures = cpu' 'runs = 3' 'warmup = 2'
  cd below
  run -0 "$QUERN" bench
  [[ $output != *noise* && $(xargs <../log) == 'all own p hello p hello p hello p hello p hello' ]]
}

@test "times and memory are the command's own" {
  echo '#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) { char *volatile block = malloc(200 << 20); memset(block, 1, 200 << 20); usleep(50000); }' >big.c
  gcc big.c -o big
  expect '[.benchmarks[0].measures[] | {(.name): .value}] | add
    | [.["peak-resident"] / 1048576 | . >= 200 and . < 210] + [.wall > .cpu + 45e6, .["off-cpu"] > 45e6]' \
    '[true,true,true]' bench -m time,peak-resident --runs 3 ./big
}

@test "time is better, worse, or has no clear change" {
  "$QUERN" bench --save main -m wall --runs 5 sleep 0.02
  local file=.quern-bench/main/baseline.json verdict='.benchmarks[0].measures[0].verdict'
  doctor() { jq ".benchmarks[0].measures[0].series = $1" $file >doctored && mv doctored $file; }
  doctor '[1e10, 1e10, 1e10, 1e10, 1e10]'
  expect "$verdict" '"better"' bench --against main --runs 5 --limit wall=0% sleep 0.02
  doctor '[0, 0, 0, 0, 1e10]'
  expect "$verdict" '"no clear change"' bench --against main --runs 5 --limit wall=0% sleep 0.02
  doctor '[1000, 1000, 1000, 1000, 1000]'
  run -1 "$QUERN" bench --against main --runs 10 --limit wall=50% sleep 0.2
}

@test "a failure or a time-out is an error, and leaves the baseline as it was" {
  suite '[good]' 'command = true' '[other]' 'command = sh ./script' 'timeout = 60'
  echo true >script
  "$QUERN" bench --save main -m instructions
  cp -r .quern-bench kept
  echo 'echo out of cheese >&2; exit 3' >script
  refuses 'failed with status 3, having said: out of cheese' bench --save main -m instructions
  refuses "benchmark other: 'sh ./script'" bench --against main -m instructions
  echo 'kill -SEGV $$' >script
  refuses 'died of SIGSEGV' bench --save main -m instructions
  refuses 'timed out after 300 ms' bench --save main --timeout 0.3 -m wall 'sleep 1000 | sleep 1000'
  suite '[good]' 'command = true' 'setup = false'
  refuses "the setup 'false' failed" bench --save main
  diff -r kept .quern-bench
}

@test "a mistake in the file names its line" {
  local text line cause
  while IFS='|' read -r text line cause; do
    printf '# First\n%b\n' "$text" >quern-bench.ini
    refuses "quern-bench.ini: line $line: $cause" bench
  done <<'END'
[a]\ncomand = true|3|no key is named 'comand'; did you mean 'command'?
[a]\ncommand = true\nmeasures = wall, wal|4|no measure is named 'wal'
[a]\ncommand = true\nlimits = wall=5|4|a limit is
[a]\ncommand = true\n\ncommand = false|5|command is already set on line 3
[a]\nruns = 1|3|runs takes a number from 3
[a]\ntimeout = soon|3|timeout takes a time
[a]\n[b]\ncommand = true|2|[a] has no command
[a]\ncommand = true\n[a]|4|there is already
[a\ncommand = true|2|a benchmark begins
true|2|expected KEY = VALUE
END
}

@test "a file with a byte-order mark, CR LF and comments reads like a clean one" {
  printf '\xef\xbb\xbf[ünï] # One\r\n  command=echo "#"\r\n; Two\r\nmeasures = Ir # Three' >quern-bench.ini
  expect '.benchmarks[0] | [.name, .command, .measures[].name]' '["ünï","echo \"#\"","instructions"]' bench
}

@test "a comparison that could not fail is refused" {
  "$QUERN" bench --save main -m instructions true
  refuses "no baseline named 'other'" bench --against other true
  refuses 'did not measure' bench --against main --limit allocations=1% true
  refuses 'none of these' bench --against main -m allocations true
  refuses 'choose one' bench --save a --against main true
  echo '{"version": 2}' >.quern-bench/main/baseline.json
  refuses 'a later release' bench --against main true
}

@test "baselines keep their commit, and are listed and drawn with their names as text" {
  git init --quiet
  git -c user.name=tests -c user.email=tests@localhost commit --quiet --allow-empty -m '<i>Subject'
  "$QUERN" bench --save '<b>old' -m instructions true
  "$QUERN" bench --save new -m instructions 'true; true'
  expect '[.baselines[] | [.name, .commit, (.machine | contains("Linux"))]]' \
    "$(jq --compact-output --null-input --arg id "$(git rev-parse HEAD)" '[["<b>old", $id, true], ["new", $id, true]]')" bench --list
  "$QUERN" bench --history history.html
  [[ $(grep -c '<circle' history.html) == 2 ]]
  grep '&lt;i&gt;Subject' history.html
  run -1 grep -E '<b>old|<i>' history.html
}

@test "a baseline of version 1 still opens, with its profiles" {
  mkdir .quern-bench
  cp -r "$QUERN_SOURCE_DIR/tests/files/baseline-version-1" .quern-bench/old
  build_spinner 100000
  expect '.benchmarks[0].measures[0] | [.base, .verdict, .function, .line]' \
    "[$(jq '.benchmarks[0].measures[0].series[0]' .quern-bench/old/baseline.json),\"worse\",\"changing\",5]" \
    bench --against old -m instructions ./spin
}
