#!/usr/bin/env bats
# quern diff. The small profiles are written here, so their figures can be read off.

load reading

write_pair() {
  cat >base.cg <<'END'
events: Ir Dr
fl=/build/one/a.c
fn=main
1 100 10
cfn=work.isra.0
calls=10 5
2 600 60
cfn=old
calls=1 9
3 300 30
fn=work.isra.0
5 600 60
fn=old
9 300 30
END
  cat >new.cg <<'END'
events: Ir Dr Dw
fl=/elsewhere/two/a.c
fn=main
11 100 10 1
cfn=work.constprop.1
calls=20 15
12 800 20 1
cfn=fresh
calls=1 19
13 150 10 1
fn=work.constprop.1
15 800 20 1
fn=fresh
19 150 10 1
END
}

# count_in FOLDER FLAG...: builds its C files there, and counts the program into FOLDER.quern.
count_in() {
  (cd "$1" && gcc -g "${@:2}" ./*.c -o program && "$QUERN" count -q -o "../$1.quern" ./program)
}

@test "totals, and functions by the size of their change" {
  write_pair
  expect '[.events[] | [.name, .base, .new]]' '[["Ir",1000,1050],["Dr",100,40]]' diff base.cg new.cg
  expect '[.functions[] | [.name, .base.self.Ir, .new.self.Ir, .new.calls]]' \
    '[["old",300,null,null],["work",600,800,20],["fresh",null,150,1],["main",100,100,0]]' diff base.cg new.cg
  expect '[.functions[].name][0]' '"work"' diff base.cg new.cg --event Dr
}

@test "the text leads with the verdict, and tells of a trade-off and of unlike recordings" {
  write_pair
  run --separate-stderr -0 "$QUERN" diff base.cg new.cg
  [[ ${lines[0]} == 'Ir'*'rose from 1,000 to 1,050: +50, +5.0%' ]]
  [[ ${lines[1]} == 'A trade-off: Dr fell (2.5x less)' ]]
  grep -E '\+200 +600 → 800 +\+200 +10 → 20 +60 → 40 +work' <<<"$output"
  grep -E 'old +gone' <<<"$output"
  # shellcheck disable=SC2154 # bats sets it
  [[ $stderr == *'only new.cg has Dw'* ]]
}

@test "a limit is passed by more than its share, and never by a fall" {
  write_pair
  run -0 "$QUERN" diff base.cg new.cg --limit Ir=5% --limit Dr=0%
  run -1 "$QUERN" diff base.cg new.cg --limit Ir=4.999%
  run -1 "$QUERN" diff base.cg new.cg --limit Dr=0% --limit Ir=1% --json
  run -0 "$QUERN" diff new.cg base.cg --limit Ir=0%
  refuses "no event is named 'Dw'" diff base.cg new.cg --limit Dw=5%
  refuses 'as in Ir=2%' diff base.cg new.cg --limit Ir=5
  refuses 'as in Ir=2%' diff base.cg new.cg --limit Ir=-5%
}

@test "profiles with no event in common are refused" {
  write_pair
  echo 'main 5' >stacks.folded
  refuses 'no event in common' diff base.cg stacks.folded
  refuses 'two profiles' diff base.cg
}

@test "static functions of one name, and lines, are followed through a rebuild elsewhere" {
  mkdir before after
  local helper='static volatile int sink;
static __attribute__((noinline)) void helper(void) {
  for (int i = 0; i < ROUNDS; i++) sink++;
}
void NAME(void) { helper(); }'
  for side in before after; do
    echo 'void one(void), two(void); int main(void) { one(); two(); }' >$side/main.c
    sed 's/ROUNDS/1000/; s/NAME/one/' <<<"$helper" >$side/one.c
    sed 's/ROUNDS/5000/; s/NAME/two/' <<<"$helper" >$side/two.c
  done
  sed -i '1i // Two lines\n// are new.' after/one.c after/two.c
  sed -i 's/1000/3000/' after/one.c
  count_in before -O1
  count_in after -O1
  # Each round is a load, an addition, a store, a subtraction and a jump.
  expect '[.functions[] | select(.name == "helper") | [(.base.file, .new.file | split("/")[-1]), .change]]' \
    '[["one.c","one.c",10000],["two.c","two.c",0]]' diff before.quern after.quern
  expect '.lines[0] | [.base.line, .new.line, .change]' '[3,5,10000]' diff before.quern after.quern
}

@test "Rust's hashes do not tell functions apart" {
  echo 'main;app::parse::h0123456789abcdef 500' >base.folded
  echo 'main;app::parse::hfedcba9876543210 900' >new.folded
  expect '.functions[0] | [.base.self.samples, .new.self.samples]' '[500,900]' diff base.folded new.folded
}

@test "cost that inlining only moved is told as such" {
  mkdir before after
  echo 'static volatile int sink;
static void step(void) { for (int i = 0; i < 100000; i++) sink++; }
int main(void) { step(); }' | tee before/main.c >after/main.c
  count_in before -O1 -fno-inline
  count_in after -O1
  expect '.inlining[0] | [.function, .host, .inlined_in, .moved >= 500000, .change > -10]' \
    '["step","main","new",true,true]' diff before.quern after.quern
  "$QUERN" diff after.quern before.quern | grep 'step is no longer inlined into main'
}

# 2.576 times the root of 1,000 + 1,100 is 118.
@test "a change in samples is weighed against their noise" {
  echo 'main;work 1000' >base.folded
  echo 'main;work 1100' >near.folded
  echo 'main;work 1130' >far.folded
  expect '.events[0] | [.noise, .significant]' '[118,false]' diff base.folded near.folded
  expect '.events[0].significant' true diff base.folded far.folded
  "$QUERN" diff base.folded near.folded | grep '^No clear change'
}

@test "lambdas are followed past a new one" {
  local lambdas='volatile int sink;
int main() {
  [](int n) { while (n--) sink++; }(1000);
  [](int n) { while (n--) sink--; }(9000);
}'
  echo "$lambdas" >lambdas.cpp
  g++ -g lambdas.cpp -o program && "$QUERN" count -q -o before.quern ./program
  sed '2a [](int n) { sink = n; }(1);' <<<"$lambdas" >lambdas.cpp
  g++ -g lambdas.cpp -o program && "$QUERN" count -q -o after.quern ./program
  expect '[.functions[] | select(.name | contains("lambda")) | [.base.line, .new.line]] | sort' \
    '[[null,3],[3,4],[4,5]]' diff before.quern after.quern
}

@test "another tool's levels of recursion, bare addresses and vanished lines do not mislead" {
  printf '%s\n' 'events: Ir' 'ob=/p' 'fl=a.c' 'fn=gone' '8 500' 'fn=f' '5 10' "cfn=f'2" 'calls=4 5' '5 90' \
    "fn=f'2" '5 90' 'fl=???' 'fn=0x7f01a0' '0 7' >base.cg
  printf '%s\n' 'events: Ir' 'ob=/p' 'fl=a.c' 'fn=f' '8 100' 'fl=???' 'fn=0x7e99a0' '0 7' >new.cg
  expect '[.functions[] | [.name, .change]]' '[["gone",-500],["f",0],["(nameless code of p)",0]]' diff base.cg new.cg
  expect '[.lines[0, 1] | [.name, .base.line, .new.line, .change]]' '[["gone",8,null,-500],["f",5,8,0]]' diff base.cg new.cg
}

@test "Callgrind's lines and versioned symbols pair with ours" {
  printf '%s\n' '#include <stdio.h>' 'int main(void)' '{' '  for (volatile int i = 0; i < 100000; i++) {}' \
    '  fputs("done\n", stderr);' '}' >main.c
  gcc -g -fno-builtin main.c -o program
  valgrind -q --tool=callgrind --callgrind-out-file=theirs ./program
  "$QUERN" count -q -o ours.quern ./program
  expect '[.lines[] | select(.name == "main" and .base.line == 4) | .new.line, .change]' '[4,0]' diff --all theirs ours.quern
  expect '[.functions[] | select(.name | startswith("_IO_file_xsputn"))] | length' 1 diff --all theirs ours.quern
}

@test "samples taken at another rate do not make the verdict" {
  for _ in {1..200}; do printf 'p 1 1.0: 2000000 cpu-clock:\n\t1 work (/p)\n\n'; done >base.txt
  for _ in {1..400}; do printf 'p 1 1.0: 500000 cpu-clock:\n\t1 work (/p)\n\n'; done >new.txt
  run --separate-stderr -0 "$QUERN" diff base.txt new.txt
  [[ ${lines[0]} == 'cpu-clock fell'* && $output != *trade-off* && $stderr == *'4.0 times as often'* ]]
}

@test "names stay text in Markdown and on a terminal" {
  echo 'main 1' >base.folded
  printf 'main;a|b`<img src=x>@all\033[2J 900\n' >new.folded
  run -0 "$QUERN" diff base.folded new.folded --markdown
  [[ $output == *'| <code>a&#124;b&#96;&lt;img src=x&gt;@&#8203;all&#92;x1b&#91;2J</code> |'* ]]
  run -0 "$QUERN" diff base.folded new.folded
  [[ $output != *$'\033'* ]]
}

@test "only a page can hold a comparison" {
  write_pair
  refuses 'only html' convert new.cg --base base.cg --to callgrind -o out
}
