#!/usr/bin/env bats
# The counting rules, on assembly programs whose costs are worked out beside them.
# assert_function takes the calls, the self cost and the inclusive cost. `exit` costs 3.

load helpers

@test "the shortest program costs three instructions" {
  count_assembly <<'END'
function _start
  exit
END
  assert_total 3
  assert_inclusive _start 3
}

@test "taken and untaken jumps are counted" {
  count_assembly <<'END'
function _start
  mov $100, %ecx    # 1
1:test $3, %cl      # 100
  jnz 2f            # 100
  inc %eax          # 25
2:dec %ecx          # 100
  jnz 1b            # 100
  exit
END
  assert_total 429
  assert_jumps _start 75/100 99/100
}

@test "a count can pass 32 bits" {
  assemble program -nostdlib -static <<'END'
function _start
  call spin
  exit
function spin
  mov $70000000, %ecx
1:.rept 62
  nop
  .endr
  dec %ecx
  jnz 1b
  ret
END
  count ./program
  assert_function spin 1 $((70000000 * 64 + 2)) $((70000000 * 64 + 2))
}

@test "a very long run of instructions without a jump is counted" {
  count_assembly <<'END'
function _start
  call long
  call long
  exit
function long
  .rept 5000
  add $0x12345678, %rax
  .endr
  ret
END
  assert_function long 2 10002 10002
}

@test "calls are counted by caller and callee, with their inclusive cost" {
  count_assembly <<'END'
function _start
  mov $3, %ebx
1:call outer
  dec %ebx
  jnz 1b
  call leaf
  exit
function outer
  call leaf
  call leaf
  ret
function leaf
  nop
  ret
END
  assert_total 37
  assert_function outer 3 9 21
  assert_function leaf 7 14 14
  assert_edge _start outer 3 21
  assert_edge _start leaf 1 2
  assert_edge outer leaf 6 12
}

@test "each caller is charged what its own calls cost" {
  count_assembly <<'END'
function _start
  call cheap
  call costly
  call cheap
  exit
function cheap
  mov $1, %ecx
  call spin
  ret
function costly
  mov $50, %ecx
  call spin
  ret
function spin       # 2 * ecx + 2
  nop
1:dec %ecx
  jnz 1b
  ret
END
  assert_edge cheap spin 2 8
  assert_edge costly spin 1 102
  assert_function spin 3 110 110
}

@test "one indirect call site tells 300 callees apart" {
  count_assembly < <(
    cat <<'END'
function _start
  mov $3, %ebp
1:xor %ebx, %ebx
2:call *table(, %rbx, 8)
  inc %ebx
  cmp $300, %ebx
  jne 2b
  dec %ebp
  jnz 1b
  exit
table:
END
    printf '.quad callee%d\n' {1..300}
    printf 'function callee%d\nnop\nret\n' {1..300}
  )
  assert_equal "$(jq '[.functions[] | select(.calls == 3 and .inclusive.Ir == 6)] | length' \
    report.json)" 300 "functions with three calls"
  assert_edge _start callee257 3 6
}

@test "a jump table is no call" {
  count_assembly <<'END'
function _start
  call choose
  exit
function choose
  mov $9, %ecx          # 1
1:mov %ecx, %eax        # 9
  and $1, %eax          # 9
  jmp *4f(, %rax, 8)    # 9
2:nop                   # 4
3:dec %ecx              # 9
  jnz 1b                # 9
  ret                   # 1
4:.quad 2b, 3b
END
  assert_function choose 1 51 51
}

@test "direct recursion is counted once" {
  count_assembly <<'END'
function _start
  mov $10, %edi
  call descend
  exit
function descend
  dec %edi          # 10
  jz 1f             # 10
  call descend      # 9
1:call leaf         # 10
  ret               # 10
function leaf
  ret
END
  assert_function descend 10 49 59
  assert_edge _start descend 1 59
  assert_edge descend descend 9
  assert_edge descend leaf 10 10
}

@test "recursion through two sites is counted once" {
  count_assembly <<'END'
function _start
  mov $5, %edi
  call tree
  exit
function tree
  dec %edi          # 31
  jz 1f             # 31
  call tree         # 15
  call tree         # 15
1:inc %edi          # 31
  ret               # 31
END
  assert_function tree 31 154 154
}

@test "in mutual recursion each function includes what ran beneath its outermost call" {
  count_assembly <<'END'
function _start
  mov $4, %edi
  call ping
  exit
function ping
  dec %edi          # 4
  jz 1f             # 4
  call pong         # 3
1:ret               # 4
function pong
  nop               # 3
  call ping         # 3
  ret               # 3
END
  assert_function ping 4 15 24
  assert_function pong 3 9 20 # All but the first ping's four.
  assert_edge ping pong 3
  assert_edge pong ping 3
}

@test "a function is outermost again once it has returned" {
  count_assembly <<'END'
function _start
  mov $3, %edi
  call descend      # 3 * 4 - 1
  mov $5, %edi
  call descend      # 5 * 4 - 1
  exit
function descend
  dec %edi
  jz 1f
  call descend
1:ret
END
  assert_function descend 8 30 30
}

@test "a tail call is a call" {
  count_assembly <<'END'
function _start
  call first
  call first
  exit
function first
  nop
  jmp second
function third
  nop
  nop
  ret
function second
  jmp third
END
  assert_function first 2 4 12
  assert_function second 2 2 8
  assert_function third 2 6 6
  assert_edge first second 2 8
  assert_edge _start third 0
}

@test "a conditional tail call is a call when it is taken" {
  count_assembly <<'END'
function _start
  mov $8, %ebx
1:call maybe
  dec %ebx
  jnz 1b
  exit
function maybe
  test $3, %bl      # 8
  jz leaf           # 8
  ret               # 6
function leaf
  nop
  ret
END
  assert_function maybe 8 22 26
  assert_function leaf 2 4 4
  assert_edge maybe leaf 2 4
}

@test "an indirect jump is a call only when it leaves the function" {
  count_assembly <<'END'
function _start
  mov $3, %ebx
1:mov $leaf, %eax
  call dispatch
  mov $.Linside, %eax
  call dispatch
  dec %ebx
  jnz 1b
  exit
function dispatch
  jmp *%rax         # 6
.Linside:
  ret               # 3
function leaf
  nop
  ret
END
  assert_function dispatch 6 9 15
  assert_function leaf 3 6 6
  assert_edge dispatch leaf 3 6
}

@test "a jump to the function's own start is a loop" {
  count_assembly <<'END'
function _start
  mov $10, %ecx
  call spin
  exit
function spin
  dec %ecx
  jnz spin
  ret
END
  assert_function spin 1 21 21
  assert_jumps spin 9/10
}

@test "a jump into the middle of another function is a call" {
  count_assembly <<'END'
function _start
  call shortcut
  call whole
  exit
function shortcut
  jmp .Lshared
function whole
  nop
.Lshared:
  nop
  ret
END
  assert_function shortcut 1 1 3
  assert_function whole 2 5 5
}

@test "running on into the next function gives it the cost" {
  count_assembly <<'END'
function _start
  call first
  exit
function first
  nop
function second
  nop
  ret
END
  assert_function first 1 1 3
  assert_self second 2
  assert_inclusive second 2
}

@test "a loop of twenty million tail calls is counted" {
  assemble program -nostdlib -static <<'END'
function _start
  mov $10000000, %ecx
  mov $ping, %edx
  call ping
  exit
function pong
  nop               # 9,999,999
  jmp *%rdx         # 9,999,999
function ping
  dec %ecx          # 10,000,000
  jnz pong          # 10,000,000
  ret               # 1
END
  count ./program
  assert_function ping 10000000 20000001 39999999
  assert_function pong 9999999 19999998 39999997
  assert_edge _start ping 1 39999999
  assert_edge pong ping 9999999
}

@test "a cold part belongs to its function" {
  count_assembly <<'END'
function _start
  mov $4, %ebx
1:call check
  dec %ebx
  jnz 1b
  exit
function check
  test $1, %bl      # 4
  jnz check.cold    # 4
.Lback:
  ret               # 4
function leaf
  ret
function check.cold
  call leaf         # 2
  jmp .Lback        # 2
END
  assert_function check 4 16 18
  assert_edge check leaf 2 2
}

@test "calls that are open at exit are closed" {
  count_assembly <<'END'
function _start
  nop
  call outer
function leave_now
  exit
function outer
  nop
  call leave_now
END
  assert_inclusive _start 7
  assert_function outer 1 2 5
  assert_function leave_now 1 3 3
}

@test "a return that skips frames closes them all" {
  count_assembly <<'END'
function _start
  call outer
  call after
  exit
function outer
  call middle
  ud2
function middle
  call inner
  ud2
function inner
  add $16, %rsp
  ret
function after
  ret
END
  assert_function outer 1 1 4
  assert_function middle 1 1 3
  assert_function inner 1 2 2
  assert_edge _start after 1 1
}

@test "setting the stack pointer and jumping back, as longjmp does, closes the frames" {
  count_assembly <<'END'
function _start
  call catcher
  call catcher
  exit
function catcher
  mov %rsp, %rbx
  mov $1f, %ebp
  call middle
  ud2
1:nop
  nop
  ret
function middle
  call thrower
  ud2
function thrower
  mov %rbx, %rsp
  jmp *%rbp
END
  assert_function catcher 2 12 18
  assert_function middle 2 2 6
  assert_function thrower 2 4 4
}

@test "a rep instruction counts once" {
  count_assembly <<'END'
function _start
  sub $1000, %rsp
  mov %rsp, %rdi
  mov $1000, %ecx
  rep stosb
  rep stosb         # No rounds at all.
  exit
END
  assert_total 8
}
