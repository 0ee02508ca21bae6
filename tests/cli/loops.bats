#!/usr/bin/env bats
# Loops: their counts, worked out beside each program; their lines; and how they are shown.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# loops FILTER [PROFILE [OPTION...]]: jq's answer for the list of loops.
loops() {
  "$QUERN" report "${2-profile.quern}" "${@:3}" --by loop --json | jq --raw-output ".loops | $1"
}

# The loops by depth and address, each as "DEPTH:ENTRIES/ITERATIONS SELF/INCLUSIVE".
FIGURES='sort_by(.depth, .header)
  | map("\(.depth):\(.entries)/\(.iterations) \(.self.Ir)/\(.inclusive.Ir)") | join(", ")'

# count_loops EXPECTED: of the static program on standard input.
count_loops() {
  assemble program -nostdlib -static
  count ./program
  assert_equal "$(loops "$FIGURES")" "$1" "loops"
}

# judge OUTPUT [OPTION...]: Callgrind's profile of ./program.
judge() {
  valgrind -q --tool=callgrind --callgrind-out-file="$1" "${@:2}" ./program >/dev/null
}

@test "nested loops, a call, and a test at the top" {
  # Inner: 30 tests of 2, and 25 rounds of 2, which call 2 more. Outer: 5 rounds of 3.
  count_loops "1:1/5 15/175, 2:5/30 110/160" <<'END'
function _start
  mov $5, %ebx
1:
  mov $6, %ebp
2:
  dec %ebp
  jz 3f
  call leaf
  jmp 2b
3:
  dec %ebx
  jnz 1b
  exit
function leaf
  nop
  ret
END
  assert_equal "$(loops 'map(.mean_trips) | join(" ")')" "6 5" "trips, the inner loop first"
}

@test "a loop that is entered at two places" {
  # From the first place 4 rounds of 3; from the second the same, less one nop.
  count_loops "1:2/8 23/23" <<'END'
function _start
  xor %edi, %edi
  call twice
  inc %edi
  call twice
  exit
function twice
  mov $4, %ecx
  test %edi, %edi
  jnz 2f
1:
  nop
2:
  dec %ecx
  jnz 1b
  ret
END
  assert_equal "$(loops '.[0].irreducible')" true "irreducible"
}

@test "a loop that is entered and left beside its header has a round for each entry" {
  # A first entry runs both halves twice. Two run only the first half, and two only the second.
  count_loops "1:5/5 16/16" <<'END'
function _start
  mov $4, %ecx
  xor %edi, %edi
  call halves
.irp half, 0, 0, 1, 1
  mov $1, %ecx
  mov $\half, %edi
  call halves
.endr
  exit
function halves
  test %edi, %edi
  jnz 2f
1:
  dec %ecx
  jz 3f
2:
  dec %ecx
  jnz 1b
3:
  ret
END
}

@test "an interpreter with a jump after each operation is one loop" {
  # A B C A C B A, of 2 instructions each; the last jump leaves.
  count_loops "1:1/7 14/14" <<'END'
function _start
  lea script(%rip), %rsi
  lodsq
  jmp *%rax
a:
  lodsq
  jmp *%rax
b:
  lodsq
  jmp *%rax
c:
  lodsq
  jmp *%rax
end:
  exit
.data
script: .quad a, b, c, a, c, b, a, end
END
}

@test "a recursive loop costs no more than its function" {
  # A tree of depth 3 with 2 children a node: 7 inner nodes, and 8 leaves.
  assemble program -nostdlib -static <<'END'
function _start
  mov $3, %edi
  call walk
  exit
function walk
  push %rbx
  dec %edi
  js 2f
  mov $2, %ebx
1:
  call walk
  dec %ebx
  jnz 1b
2:
  inc %edi
  pop %rbx
  ret
END
  count ./program
  assert_equal "$(loops '.[0] | [.entries, .iterations, .self.Ir, .estimated[]] | join(" ")')" \
    "7 14 42 inclusive" "the loop"
  # All but the 7 instructions of the outermost call are under the loop.
  assert_inclusive walk 139
  assert_equal "$(loops '.[0].inclusive.Ir | . >= 130 and . <= 139')" true "near 132"
}

@test "vector instructions are counted, and scalar ones in vector registers are not" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $10, %ebx
1:
  addpd %xmm1, %xmm0
  paddd %xmm1, %xmm2
  movups -32(%rsp), %xmm3
  sqrtps %xmm1, %xmm4
  addsd %xmm1, %xmm0
  movsd -32(%rsp), %xmm3
  movapd %xmm1, %xmm5
  pxor %xmm6, %xmm6
  cvtsi2sd %ebx, %xmm6
  sqrtsd %xmm1, %xmm4
  fld1
  fstp %st(0)
  lea -64(%rsp), %rdi
  mov $8, %ecx
  xor %eax, %eax
  rep stosb
  xor %edx, %edx
  div %ebx
  dec %ebx
  jnz 1b
  exit
.data
.quad 0 # Valgrind names a program only once it has mapped its data.
END
  count ./program
  assert_equal "$(loops '.[0].vector_percent')" 20 "the share of 4 in 20"
  "$QUERN" convert profile.quern --to callgrind -o profile.callgrind
  assert_matches "$(cat profile.callgrind)" 'classes 1a99eb111bd11111f1c13118$'

  # Callgrind shows each round of `rep` as a jump.
  judge judged --dump-instr=yes --collect-jumps=yes
  local brief='map("\(.entries)/\(.iterations) \(.vector_percent)") | join(", ")'
  assert_equal "$(loops "$brief" judged)" "1/10 20" "imported"
  rm program
  assert_equal "$(loops "$brief" judged)" "1/10 null" "imported, without the program"
  assert_matches "$("$QUERN" report judged --by loop)" ' \? +1 '
}

@test "copies and masks of whole registers count as the code around them does" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $10, %ebx
1:
  movapd %xmm1, %xmm5
  mulpd %xmm1, %xmm5
  andpd %xmm5, %xmm0
  dec %ebx
  jnz 1b
  exit
.data
.quad 0
END
  count ./program
  assert_equal "$(loops '.[0].vector_percent')" 60 "the share of 3 in 5"
  judge judged --dump-instr=yes --collect-jumps=yes
  assert_equal "$(loops '.[0].vector_percent' judged)" 60 "imported"
}

@test "an OpenMP loop, whose test has no line, stays apart from the loop within it" {
  cat >program.c <<'END'
double from[50][50], to[50][50];
int main(void) {
#pragma omp parallel for num_threads(1)
  for (int y = 1; y < 49; y++)
    for (int x = 1; x < 49; x++)
      to[y][x] = from[y - 1][x] + from[y + 1][x];
}
END
  gcc -O2 -fno-tree-vectorize -g -fopenmp program.c -o program
  count ./program
  assert_equal "$(loop_in main._omp_fn.0 "\"\(.line) \" + $COUNTS")" "4 1:1/48, 5 2:48/2304" "the loops"
}

@test "a conditional operator with a way round of its own is one loop" {
  cat >program.c <<'END'
volatile int sink, count = 100;
int left[100], right[100];
int main(void) {
  int n = count, i = 0, j = 0;
  for (int k = 0; k < n; k++)
    left[k] = k, right[k] = k / 5 * 5;
  while (i < n && j < n)
    sink = left[i] < right[j] ? left[i++] : right[j++];
}
END
  gcc -O3 -g program.c -o program
  count ./program
  assert_equal "$(loop_in main .depth | tr -d ', ' | tr -s 1)" 1 "the depths"
}

# assert_named SOURCE COMPILER FLAG...: the loops are at the marked lines, and nowhere else.
assert_named() {
  "$2" -g "${@:3}" "$PROGRAMS/$1" -o program
  count ./program
  assert_equal "$(loops "map(select((.file | endswith(\"$1\")) and (.inlined_from | not)) | .line)
    | unique | join(\" \")")" "$(grep -n '// loop$' "$PROGRAMS/$1" | cut -d: -f1 | xargs)" "${*:2}"
}

# loop_in FUNCTION FILTER [PROFILE]
loop_in() {
  loops "map(select(.function == \"$1\")) | sort_by(.depth, .line, -.self.Ir) | map($2) | join(\", \")" \
    "${@:3}"
}

COUNTS='"\(.depth):\(.entries)/\(.iterations)"'

@test "each loop has the line of its keyword" {
  assert_named loop_lines.c gcc -O0
  assert_equal "$(loop_in nested "$COUNTS")" "1:1/41, 2:40/40160" "tests at the top"
  assert_equal "$(loop_in escaping "$COUNTS")" "1:1/41" "with longjmp"
  assert_named loop_lines.c gcc -Os
  assert_named loop_lines.c clang -O3
  assert_equal "$(loop_in counted '.vector_percent > 0')" "true, false" "a remainder"
  assert_named loop_lines.c gcc -O2
  assert_equal "$(loop_in nested '"\(.first_line)-\(.last_line)"')" "17-23, 19-22" "ranges"
  assert_equal "$(loop_in at_the_top "$COUNTS")" "1:1/123, 2:123/984" "a shared header"
  assert_equal "$(loop_in skipping "$COUNTS")" "1:1/1003" "with continue"
  assert_equal "$(loop_in switching "$COUNTS")" "1:1/1003" "with a switch"
  assert_equal "$(loop_in with_cold_part "$COUNTS")" "1:1/1003" "with a cold part"
  assert_equal "$(loop_in total "$COUNTS + .host")" "2:40/40120inlining" "inlined"
}

@test "C++: exceptions stay in their loops, and a library's loop has the user's line" {
  assert_named loop_lines.cpp g++ -O2
  assert_equal "$(loop_in catching "$COUNTS")" "1:1/33, 1:1/23" "with exceptions"
  assert_matches "$(loop_in in_library '"\(.line) \(.inlined_from.function)"')" \
    "^17 null, 18 std::accumulate"
}

@test "Callgrind's profile has the same loops, with addresses or without" {
  gcc -gdwarf-4 -O0 -Wl,-z,now "$PROGRAMS/loop_lines.c" -o program
  count ./program
  judge judged --dump-instr=yes --collect-jumps=yes
  local all='map(select(.file | endswith("loop_lines.c"))) | sort_by(.line)
    | map([.line, .first_line, .last_line, .depth, .entries, .iterations, .self.Ir]) | tostring'
  assert_equal "$(loops "$all" judged)" "$(loops "$all")" "the loops"

  judge by_line --collect-jumps=yes
  assert_equal "$(loop_in nested "\"\(.line) \" + $COUNTS" by_line)" "17 1:1/41, 19 2:40/40160" "by line"
  run --separate-stderr -0 "$QUERN" report by_line --by loop
  assert_matches "$stderr" 'estimated from lines.*--dump-instr=yes'
}

@test "a profile with no jumps says how to get them" {
  printf 'events: Ir\nfn=main\n1 5\n' >plain
  run --separate-stderr -2 "$QUERN" report plain --by loop
  assert_matches "$stderr" 'plain: it has no jumps.*--collect-jumps=yes'
}

@test "threads and dumps add up, and each has its part" {
  cat >program.c <<'END'
#include <pthread.h>
#include "quern.h"
volatile int sink;
void *work(void *rounds) {
  for (long i = 0; i < (long)rounds; i++)
    sink = 1;
  return 0;
}
void step(int i) {
  if (i == 3)
    quern_dump("");
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, (void *)100);
  pthread_join(thread, 0);
  work((void *)30);
  for (int i = 0; i < 10; i++)
    step(i);
}
END
  gcc -g -pthread -I"$QUERN_SOURCE_DIR/include" program.c -o program
  count ./program
  assert_equal "$(loop_in work "$COUNTS")" "1:2/132" "both threads"
  assert_equal "$(loop_in work "$COUNTS" profile.quern --thread 2)" "1:1/101" "one thread"
  assert_equal "$(loop_in main "$COUNTS")" "1:1/11" "both dumps"
  assert_equal "$(loop_in main "$COUNTS" profile.quern --part 1)" "1:1/4" "the first dump"
  # With no way in to go by, the body is taken for the header.
  assert_equal "$(loop_in main "$COUNTS" profile.quern --part 2)" "1:0/6" "the second dump"
}

@test "the example's top row is the loop to fix, and annotate outlines the function" {
  local source=$QUERN_SOURCE_DIR/examples/shock_tube_slow.c line slow_total
  line=$(grep -n 'for (int halving' "$source" | cut -d: -f1)
  gcc -O2 -g "$source" -o program -lm
  count ./program 50
  slow_total=$(total)
  assert_equal "$(loops '.[0] | [.function, .line, .depth, .mean_trips] | join(" ")')" \
    "simulate $line 3 40" "the top row"
  assert_equal "$(loops 'tostring' profile.quern --top 3)" "$(loops '.[:3] | tostring')" "a page"
  assert_matches "$("$QUERN" report profile.quern --by loop -n 1)" \
    " 40\.0 .* 3  shock_tube_slow.c:$line-$((line + 6)) +simulate +for \(int halving"

  export LC_ALL=C
  run -0 "$QUERN" annotate profile.quern simulate
  assert_matches "$output" "%      $line-$((line + 6)) +for \(int halving"
  assert_matches "$output" " $line  \|\|/ +for \(int halving"
  assert_matches "$output" " $((line + 6))  \|\|\\\\ +}"
  run -0 "$QUERN" annotate profile.quern simulate --asm
  assert_matches "$output" "loop at shock_tube_slow.c:$line: [0-9,]+ iterations, 40.0 each time"
  "$QUERN" annotate profile.quern simulate --asm --json >annotated.json
  assert_equal "$(jq '.loops[.instructions[0].loop].line' annotated.json)" "$line" "the hottest's loop"

  mv native.out slow.out
  gcc -O2 -g "${source/_slow/_fast}" -o program -lm
  count ./program 50
  cmp slow.out native.out
  ((slow_total > 3 * $(total)))
}

@test "a file with neither classes nor code shows no false share" {
  printf '%s\n' 'positions: instr' 'events: Ir' 'fn=f' '0x10 5' '0x12 5' 'jcnd=4/5 0x10' '0x12' \
    '0x14 1' >old.callgrind
  "$QUERN" convert old.callgrind --to quern -o old.quern
  assert_equal "$(loops '.[0] | "\(.iterations) \(.vector_percent)"' old.quern)" "5 null" "share"
}
