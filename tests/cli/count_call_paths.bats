#!/usr/bin/env bats
# `--stacks`. Expected paths are worked out beside the programs, or are Callgrind's. Every profile
# here is also checked by assert_paths_agree.
# shellcheck disable=SC2016,SC2030,SC2031 # Dollars are the assembler's, and each test has its own options.

load helpers

COUNT_OPTIONS=(--stacks)

folded() {
  "$QUERN" convert profile.quern --to folded "$@" -o profile.folded
  cat profile.folded
}

# assert_paths [OPTION...]: they are those on standard input, and no others.
assert_paths() {
  diff <(LC_ALL=C sort) <(folded "$@" | LC_ALL=C sort)
}

# cost_of PATTERN: of the paths that end so.
cost_of() {
  folded | awk -v pattern="(^|;)$1 [0-9]+\$" '$0 ~ pattern {sum += $NF} END {print sum + 0}'
}

calls_on_paths() {
  "$QUERN" report profile.quern --tree --json | jq --raw-output \
    '[.tree[] | select(.kind == "function") | "\(.name) \(.calls)"] | sort | join(", ")'
}

count_two_callers() {
  count_assembly <<'END'
function _start
  call a
  call b
  exit
function a
  mov $10, %ecx
  call work                     # 21
  ret
function b
  mov $100, %ecx
  call work                     # 201
  mov $1, %ecx
  jmp work                      # 3
function work
  dec %ecx
  jnz work
  ret
END
}

@test "a function's cost is kept apart by caller, through tail calls too" {
  count_two_callers
  assert_paths <<'END'
_start 5
_start;a 3
_start;a;work 21
_start;b 4
_start;b;work 204
END
}

@test "paths past the limit are merged by their last function, with a warning" {
  COUNT_OPTIONS+=(--stack-limit 3)
  count_two_callers
  assert_paths <<'END'
_start 5
_start;a 3
_start;a;work 21
[merged calls];b 4
[merged calls];work 204
END
  assert_matches "$(jq .warnings report.json)" "more than 3 call paths"
}

count_fork() {
  assemble program -nostdlib -static <<'END'
function _start
  call split
  exit
function split
  mov $57, %eax                 # fork
  syscall
  test %eax, %eax               # Both run this, and the jump.
  jz child
  mov $-1, %rdi
  mov $61, %eax                 # wait4
  syscall
  ret
function child
  call leaf
  ret
function leaf
  ret
END
  count ./program
}

@test "a forked child goes on within its parent's path" {
  count_fork
  assert_paths <<'END'
_start 7
_start;split 10
_start;split;child 2
_start;split;child;leaf 1
END
  assert_equal "$(calls_on_paths)" "_start 0, child 1, leaf 1, split 1" "calls"
}

@test "the limit holds for all processes together" {
  COUNT_OPTIONS+=(--stack-limit 5) # The child has four paths, and the parent two.
  count_fork
  assert_matches "$(jq .warnings report.json)" "more than 5 call paths"
  assert_matches "$(folded)" '^\[merged calls\];'
}

@test "a wrong limit is refused" {
  run -2 "$QUERN" count --stacks --stack-limit 0 true
  assert_matches "$output" "from 1 to 4194304, not '0'"
  run -2 "$QUERN" count --stack-limit 5 true
  assert_matches "$output" "needs --stacks"
}

@test "recursion is folded once it repeats, and a return undoes that" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $100000, %ebx
  call a
  exit
function a                      # 4 instructions either way, 100,000 times
  dec %ebx
  jz 1f
  call b
  ret
1:call deepest
  ret
function b                      # 99,999 times
  call a
  call after
  ret
function deepest
  nop
  ret
function after
  ret
END
  count ./program
  assert_paths <<'END'
_start 5
_start;a 4
_start;a;b 299997
_start;a;b;a 399996
_start;a;b;a;deepest 2
_start;a;b;after 99999
END
  assert_equal "$(calls_on_paths)" "_start 0, a 1, a 99999, after 99999, b 99999, deepest 1" "calls"
}

# count_detour [CODE]: the jump to b opens no frame, since b has one, but the path grows by it.
# CODE replaces the nop in `leaf`.
count_detour() {
  sed "s/nop # Replaced/${1-nop}/" <<'END' | assemble program -nostdlib -static
function _start
  xor %ebx, %ebx
  call a
  exit
function a
  test %ebx, %ebx
  jnz 1f
  call b
  ret
1:call c
  ret
function b
  inc %ebx
  cmp $1, %ebx
  jne 1f
  call a
  ret
1:call leaf
  nop
  ret
function c
  jmp b
function leaf
  nop # Replaced
  ret
function fiber
  call switch
function switch
  xchg %r15, %rsp
  ret
  .lcomm stack, 4096
END
  count ./program
}

@test "a tail call to a function on the stack keeps its path through a dump" {
  local option
  for option in --quiet --dump-before=leaf --dump-before=b; do
    COUNT_OPTIONS=(--stacks "$option")
    count_detour
    assert_paths <<'END'
_start 5
_start;a 4
_start;a;b 5
_start;a;b;a 4
_start;a;b;a;c 1
_start;a;b;a;c;b 6
_start;a;b;a;c;b;leaf 2
END
    assert_equal "$(calls_on_paths)" "_start 0, a 1, a 1, b 1, b 1, c 1, leaf 1" "calls"
  done
}

@test "and through a switch of stacks, and a fork" {
  count_detour 'lea stack+4000(%rip), %r15; movq $fiber, (%r15); call switch'
  assert_equal "$(cost_of '_start;a;b;a;c;b')" 6 "cost of b"
  assert_equal "$(cost_of '_start;a;b;a;c;b;leaf')" 4 "cost of leaf"
  count_detour 'mov $57, %eax; syscall; mov $-1, %rdi; mov $61, %eax; syscall'
  assert_equal "$(cost_of '_start;a;b;a;c;b')" 8 "cost of b in both processes"
}

@test "a region has its callers, also when simulation starts there and the code is thrown away" {
  COUNT_OPTIONS+=(--only leaf --cache)
  count_detour
  assert_paths <<<'_start;a;b;a;c;b;leaf 2'
  assert_paths --event Dr <<<'_start;a;b;a;c;b;leaf 1'
}

@test "a zero leaves the open calls' paths" {
  COUNT_OPTIONS+=(--zero-before leaf)
  count_detour
  assert_paths <<'END'
_start 3
_start;a 1
_start;a;b 1
_start;a;b;a 1
_start;a;b;a;c;b 2
_start;a;b;a;c;b;leaf 2
END
}

@test "each event has its paths" {
  COUNT_OPTIONS+=(--cache --branch --syscalls)
  count_detour
  assert_paths --event Dw <<'END'
_start 1
_start;a 1
_start;a;b 1
_start;a;b;a 1
_start;a;b;a;c;b 1
END
  assert_paths --event Bc <<'END'
_start;a 1
_start;a;b 1
_start;a;b;a 1
_start;a;b;a;c;b 1
END
  assert_paths --event sysCount <<<'_start 1'
}

build_dispatcher() {
  assemble program -nostdlib -static <<'END'
function _start
  lea outer(%rip), %rax
  call apply
  exit
function apply
  call *%rax
  ret
function outer
  lea inner(%rip), %rax
  call apply
  ret
function inner
  ret
END
}

@test "a function that is entered again hides no caller between its two calls" {
  build_dispatcher
  count ./program
  assert_paths <<'END'
_start 5
_start;apply 2
_start;apply;outer 3
_start;apply;outer;apply 2
_start;apply;outer;apply;inner 1
END
}

@test "in a full tree it does, with a warning" {
  build_dispatcher
  COUNT_OPTIONS+=(--stack-limit 3)
  count ./program
  assert_equal "$(cost_of '_start;apply')" 4 "cost of apply"
  assert_matches "$(jq .warnings report.json)" "more than 3 call paths; the later ones leave out"
}

# Each of four functions calls one that the next two bits of a long number choose.
@test "in tangled recursion a function's paths add up to its inclusive cost" {
  local name
  {
    echo 'function _start; movabs $0x9e3779b97f4a7c15, %rbx; call f0; exit'
    for name in f0 f1 f2 f3; do
      echo "function $name; mov %ebx, %eax; shr \$2, %rbx; jz 1f; and \$3, %eax"
      echo 'call *table(,%rax,8); 1: ret'
    done
    echo '.data; table: .quad f0, f1, f2, f3'
  } | assemble program -nostdlib -static
  count ./program
  # Of 32 calls, the last takes 4 instructions and the others 6. From the right, the number's
  # pairs of bits are 1, 1, 1, 0, 0, 3, 3, 1, 2.
  for name in f0:190 f1:184 f3:154 f2:136; do
    assert_equal "$(cost_of "${name%:*}(;.*)?")" "${name#*:}" "cost under ${name%:*}"
  done
}

@test "a skipped function is cut out" {
  build_dispatcher
  # The graph can only estimate this.
  "$QUERN" count -q -o profile.quern --stacks --skip apply ./program
  assert_paths <<'END'
_start 7
_start;outer 5
_start;outer;inner 1
END
}

# More paths than the cache of steps holds. Each function passes on the carry and rcx.
@test "131,071 paths each get their own cost, and the program its registers" {
  local level side
  {
    echo 'function _start; mov $7, %ecx; stc; call left0; require c; exit'
    for level in {0..16}; do
      for side in left right; do
        echo "function $side$level; require c; require_equal \$7, %rcx; stc"
        ((level == 16)) || echo "call left$((level + 1)); call right$((level + 1))"
        echo ret
      done
    done
  } | assemble program -nostdlib -static
  count_ending_with 0 ./program
  assert_equal "$(folded | awk '{paths[$2]++} END {print paths[5], paths[7], NR}')" \
    "65536 65536 131072" "paths of 5 and of 7 instructions, and all"
}

@test "paths are Callgrind's contexts" {
  build control_flow -O2 -gdwarf-4 -Wl,-z,now
  valgrind -q --tool=callgrind --dump-instr=yes --separate-recs=1 --separate-callers=1000 \
    --callgrind-out-file=judge.callgrind ./control_flow >/dev/null
  count ./control_flow
  folded | support paths against-callgrind judge.callgrind control_flow
}

@test "a fiber keeps its path when it moves between threads" {
  count_scenario stacks migrate
  assert_equal "$(folded | grep -c ';tick ')" 1 "paths to tick"
  assert_equal "$(cost_of 'light;tick')" 200000 "cost of tick"
}

@test "open calls keep their paths through flushes" {
  count_scenario flushes in_handler
  assert_equal "$(cost_of 'main;in_handler;.*;on_request;rewrite;generated[^;]*')" 40000 "cost"
}

@test "signals may land anywhere in the sequences" {
  local rounds
  build_once signals
  count_ending_with 0 ./signals storm
  read -r rounds _ <counted.out
  assert_equal "$(cost_of 'main;storm;hold_state')" "$(figure hold_state self.Ir)" "cost"
  assert_matches "$(calls_on_paths)" " hold_state $rounds,"
}

@test "generated code that is entered by a jump lies somewhere beneath what was called" {
  build_once jit_logs
  count_ending_with 0 ./jit_logs jump
  xargs rm <counted.out
  assert_equal "$(cost_of 'main;jump;run;adapter')" 1 "adapter"
  assert_equal "$(cost_of 'main;jump;run;adapter;.merged calls.;method')" 4 "method"
}
