#!/usr/bin/env bats
# quern annotate, on other tools' files. The figures are worked out from shop.callgrind.

load reading

LINES_OF='.lines | map([.line, .self.Ir, .inclusive.Ir, .text])'

write_source() {
  mkdir -p "$1"
  printf '%s\n' 'void Cart::add(int n) {' '  count += n;' '  item = malloc(n);' '}' >"$1/cart.cc"
  touch -d 2001-01-01 "$1/cart.cc"
}

@test "lines carry their calls, most costly first, with idle lines last" {
  write_source src
  expect "$LINES_OF" \
    '[[3,0,150,"  item = malloc(n);"],[2,100,100,"  count += n;"],[1,0,0,"void Cart::add(int n) {"],[4,0,0,"}"]]' \
    annotate "$SHOP" Cart::add --source-dir src
  expect '.lines | map(.callees[] | [.name, .calls])' '[["malloc",3]]' annotate --top 1 "$SHOP" Cart::add
}

@test "the table keeps the order of the source, and names the calls" {
  write_source .
  run -0 "$QUERN" annotate "$SHOP" Cart::add
  [[ $output == *'100  10.0%'*'count += n;'*'150  15.0%'*'malloc(n);'*'3 calls to malloc'* ]]
}

@test "a function is found by its full name, its last part, a pattern or its file" {
  local name
  for name in 'Cart::add(int)' add 'Cart::a*' cart.cc:add; do
    expect '.lines | map(.function) | unique' '["Cart::add"]' annotate "$SHOP" "$name"
  done
  refuses 'no function' annotate "$SHOP" shop.c:add
}

@test "a near name is suggested" {
  refuses "did you mean 'compare'?" annotate "$SHOP" comapre
  refuses "did you mean 'Cart::total'?" annotate "$SHOP" totl
  refuses 'needs the name of a function' annotate run.quern
}

@test "a recursive line never exceeds its function, and is marked" {
  expect '.lines[0] | [.line, .inclusive.Ir, .estimated]' '[10,120,["inclusive"]]' \
    annotate "$SHOP" depth
}

@test "source with a byte-order mark and Windows line ends reads like a clean file" {
  printf '\xef\xbb\xbfone\r\ntwo\r\nthree' >cart.cc
  expect '.lines | sort_by(.line) | map(.text)' '["one","two","three"]' annotate "$SHOP" Cart::add
}

@test "missing and newer source are both pointed out" {
  run -0 "$QUERN" annotate "$SHOP" Cart::add
  [[ $output == *--source-dir* ]]
  write_source .
  touch -d tomorrow cart.cc
  expect '.warnings | map(test("cart.cc is newer"))' '[true]' annotate "$SHOP" Cart::add
}

@test "a source file that is a pipe is never opened" {
  mkfifo cart.cc
  run -0 timeout 20 "$QUERN" annotate "$SHOP" Cart::add
}

@test "machine code and jump counts come from the program that --exe names" {
  cat >loop.s <<'END'
  .globl main
  .type main, @function
main:
  mov $1000, %eax
1:dec %eax
  jnz 1b
  ret
  .size main, . - main
  .section .note.GNU-stack, "", @progbits
END
  gcc -g loop.s -o loop
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=loop.out ./loop
  mkdir moved
  mv loop moved
  expect '.warnings | map(test("--exe"))' '[true]' annotate loop.out main --asm
  expect '.instructions | map([.text[:3], .self.Ir, (.jumps[] | .taken, .executed)])' \
    '[["dec",1000],["jne",1000,999,1000],["mov",1],["ret",1]]' \
    annotate loop.out main --asm --exe moved/loop
  run -0 "$QUERN" annotate loop.out main --asm --exe moved/loop
  [[ $output == *'loop.s:6  jnz 1b'*'taken 999 of 1,000'* ]]
}

@test "the levels of recursion that Callgrind names are annotated as one function" {
  printf '%s\n' 'creator: callgrind-3.19.0' 'events: Ir' fl=a.c fn=main '1 1' cfn=f 'calls=1 3' '1 30' \
    fn=f '3 4' '4 6' "cfn=f'2" 'calls=1 3' '4 20' "fn=f'2" '3 8' '4 12' >levels.out
  expect '.lines | map([.line, .self.Ir, .inclusive.Ir])' '[[4,18,26],[3,12,12]]' annotate levels.out f
  expect '.lines | map(.self.Ir)' '[12,8]' annotate levels.out "f'2"
}

@test "a recording finds a function that was inlined everywhere" {
  gcc -O2 -g "$QUERN_SOURCE_DIR/examples/unescape_slow.c" -o unescape
  "$QUERN" count -q -o run.quern ./unescape 100
  expect '[.functions, (.inlined | map(.name))]' '[[],["hex_value"]]' report run.quern --filter hex_value
  expect '.callers | map([.name, .inlined])' '[["unescape",true]]' report run.quern --callers hex_value
  expect '.lines[0].text | test("digit <= ")' true annotate run.quern hex_value
}

@test "a static program's library is not the user's own code" {
  gcc -O2 -g -static "$QUERN_SOURCE_DIR/examples/unescape_slow.c" -o unescape
  "$QUERN" count -q -o run.quern ./unescape 100
  expect '.functions | map(.name) | sort' '["_start","main","unescape"]' report run.quern --hide-system
}

@test "a function that is hidden, or ran in another thread, is not said never to have run" {
  g++ -O2 -g -pthread "$QUERN_SOURCE_DIR/tests/programs/wrapped_thread.cpp" -o wrapped
  "$QUERN" count -q -o run.quern ./wrapped
  refuses "'pthread_create' is hidden in its callers" annotate run.quern pthread_create --hide libc
  refuses "'churn' is hidden in its callers" annotate run.quern churn --hide churn
  refuses "is hidden in its callers" report run.quern --callers pthread_create --hide-system
  refuses "no function named 'absent' ran;" annotate run.quern absent --hide-system
  refuses "no function named 'churn' ran in the chosen threads" annotate run.quern churn --thread 1
}

@test "hiding the system keeps the user's code that was inlined into a thread's wrapper" {
  g++ -O2 -g -pthread "$QUERN_SOURCE_DIR/tests/programs/wrapped_thread.cpp" -o wrapped
  "$QUERN" count -q -o run.quern ./wrapped
  expect '.lines[] | select(.text | test("sink = ")).self.Ir' 3000000 \
    annotate run.quern churn --hide-system # A load, an addition and a store in each round.
}

@test "a profile is not taken for a function's name" {
  cp "$SHOP" callgrind.out.1
  refuses 'needs the name of a function' annotate callgrind.out.1
}

@test "code with no line stays in its function's file" {
  printf '%s\n' 'int main(void) {' \
    '  __asm__(".file 2 \"header.h\"; .loc 2 0; nop; nop");' '}' >own.c
  clang -gdwarf-4 own.c -o own
  "$QUERN" count -q -o run.quern ./own
  expect '.lines[] | select(.line == 0) | [(.file | sub(".*/"; "")), .self.Ir]' '["own.c",2]' \
    annotate run.quern main
}
