#!/usr/bin/env bats
# A call through the PLT is a call of the real target, and the stub's instructions are the caller's.

load helpers

# count_caller INSTRUCTIONS [FLAG...]: `caller` runs the instructions, and is called 100 times.
# They reach `leaf`, which is in a library and costs 2.
count_caller() {
  assemble libleaf.so -shared <<'END'
function leaf
  nop
  ret
function forward
  jmp leaf@PLT
END
  assemble program -L. -lleaf -Wl,-rpath,"$PWD" "${@:2}" <<END
function caller
  $1
function main
  push %rbx
  mov \$100, %ebx
1:call caller
  dec %ebx
  jnz 1b
  pop %rbx
  xor %eax, %eax
  ret
END
  count ./program
  assert_function leaf 100 200 200
}

@test "with eager binding, the stub costs the caller one jump" {
  count_caller 'call leaf@PLT; ret' -Wl,-z,now
  assert_function caller 100 300 500
  assert_edge caller leaf 100
}

@test "with lazy binding, the first call also runs two pushes and two jumps" {
  count_caller 'call leaf@PLT; ret' -Wl,-z,lazy
  assert_self caller 304
  assert_edge caller leaf 100
}

@test "lld's lazy stubs are resolved" {
  count_caller 'call leaf@PLT; ret' -fuse-ld=lld -Wl,-z,lazy
  assert_self caller 304
  assert_edge caller leaf 100
}

@test "stubs that begin with endbr64 are resolved" {
  count_caller 'call leaf@PLT; ret' -Wl,-z,now,-z,ibtplt
  assert_function caller 100 400 600
  assert_edge caller leaf 100
}

@test "stubs in .plt.got are resolved" {
  count_caller 'mov leaf@GOTPCREL(%rip), %rax; call leaf@PLT; ret'
  assert_function caller 100 400 600
  assert_edge caller leaf 100
}

@test "a call through the GOT, as with -fno-plt, has no stub" {
  count_caller 'call *leaf@GOTPCREL(%rip); ret'
  assert_function caller 100 200 400
  assert_edge caller leaf 100 200
}

@test "a tail call through the PLT is a call of the target" {
  count_caller 'jmp leaf@PLT' -Wl,-z,now
  assert_function caller 100 200 400
  assert_edge caller leaf 100
}

@test "a conditional tail call through a lazy stub is a call of the target" {
  count_caller 'xor %eax, %eax; jz leaf@PLT; ud2' -Wl,-z,lazy
  assert_self caller 304
  assert_edge caller leaf 100
}

@test "a tail call through the GOT is a call, though it looks like a stub" {
  count_caller 'jmp *leaf@GOTPCREL(%rip)'
  assert_function caller 100 100 300
  assert_edge caller leaf 100 200
}

@test "a pointer to a stub, in a program at a fixed address, calls the target" {
  count_caller "mov \$leaf, %eax; call *%rax; ret" -no-pie -Wl,-z,now
  assert_function caller 100 400 600
  assert_edge caller leaf 100
}

@test "an indirect tail call of a stub calls the target" {
  count_caller "mov \$leaf, %eax; jmp *%rax" -no-pie -Wl,-z,now
  assert_function caller 100 300 500
  assert_edge caller leaf 100
}

@test "a library's call of its own function through the PLT is resolved" {
  count_caller 'call forward@PLT; ret' -Wl,-z,now
  assert_calls forward 100
  assert_self forward 204
  assert_edge forward leaf 100
}

@test "a static program's call of an ifunc is a call of the chosen function" {
  assemble program -static <<'END'
function chosen
  xor %eax, %eax
  ret
function choice
  .type choice, @gnu_indirect_function
  lea chosen(%rip), %rax
  ret
function main
  call choice@PLT
  call choice@PLT
  ret
END
  count ./program
  assert_function main 1 5 9
  assert_edge main chosen 2
}
