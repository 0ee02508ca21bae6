#!/usr/bin/env bats
# Cache and branch simulation, against Cachegrind, a plain simulator and worked-out values.
# shellcheck disable=SC2034 # helpers.bash reads COUNT_OPTIONS.

load helpers

CACHES=("--I1=32768,8,64" "--D1=32768,8,64" "--LL=1048576,16,64")
COUNT_OPTIONS=(--cache --branch "${CACHES[@]}")

# assert_events FUNCTION self|inclusive EVENT=VALUE...
assert_events() {
  local pair
  for pair in "${@:3}"; do
    assert_equal "$(figure "$1" "$2.${pair%=*}")" "${pair#*=}" "$2 ${pair%=*} of $1"
  done
}

# The stack lies elsewhere under Valgrind, which moves a few misses. main alone calls through the
# PLT, whose stubs Cachegrind does not charge to it.
assert_matches_cachegrind() {
  local faults
  COMPILER=$1 build caches -gdwarf-4 "${@:2}"
  valgrind -q --tool=cachegrind --cache-sim=yes --branch-sim=yes "${CACHES[@]}" \
    --cachegrind-out-file=judge.cachegrind ./caches >/dev/null 2>&1
  count ./caches
  faults=$("$QUERN" report judge.cachegrind --json --filter caches.c |
    jq --raw-output --slurpfile ours report.json '
      [.functions[] | select(.name != "main")]
      | if length < 8 then "only \(length) functions" else .[] as $theirs
        | ($ours[0].functions[] | select(.name == $theirs.name)) as $own
        | $theirs.self | to_entries[] as {$key, $value}
        | (if $key | test("^B.m") then $value * 0.05 + 20
           elif $key | test("m") then $value * 0.02 + 20 else 0 end) as $allowed
        | select($own.self[$key] - $value | fabs > $allowed)
        | "\($key) of \($own.name) is \($own.self[$key]), not \($value)" end')
  [[ -z $faults ]] || fail "$faults"
}

@test "as Cachegrind has it, for gcc -O0" {
  assert_matches_cachegrind gcc -O0
}

@test "as Cachegrind has it, for gcc -O3 with AVX2" {
  require_cpu_flag avx2
  assert_matches_cachegrind gcc -O3 -mavx2
}

@test "as a plain simulator has it, for random programs and caches" {
  local seed=0 shapes i1 d1 ll
  for shapes in "32768,8,64 32768,8,64 262144,16,64" "2048,2,64 4096,4,64 8192,4,64" \
    "1024,1,32 1024,1,32 12288,3,128" "256,4,64 192,3,16 1024,16,64" \
    "1536,3,16 24576,12,128 4096,1,32" "1024,8,64 3072,12,64 16384,16,64" \
    "1536,12,64 2048,8,64 6144,24,64"; do
    read -r i1 d1 ll <<<"$shapes"
    seed=$((seed + 1))
    support random_trace $seed |
      assemble program -nostdlib -static -Wl,--section-start=.memory=0x10000000
    COUNT_OPTIONS=(--cache --branch "--I1=$i1" "--D1=$d1" "--LL=$ll")
    count ./program
    assert_equal "$(jq -cS '.events | map({(.name): .total}) | add' report.json)" \
      "$(support random_trace $seed program "$i1" "$d1" "$ll" | jq -cS .)" "events with $shapes"
  done
}

@test "a string instruction counts once, and its accesses in full" {
  count_assembly <<'END'
function _start
  call copy
  call scan
  call unused_load
  exit
function copy
  lea source(%rip), %rsi
  lea target(%rip), %rdi
  mov $6400, %ecx
  rep movsb                     # 100 lines of each.
  rep movsq                     # No rounds.
  ret
function scan
  lea source(%rip), %rdi
  movb $1, 99(%rdi)
  mov $1, %al
  mov $-1, %rcx
  repne scasb                   # Stops after 100.
  ret
function unused_load
  mov target+6400(%rip), %rax
  prefetcht0 target+6464(%rip)
  nopl target+6464(%rip)
  xor %eax, %eax
  ret
  .bss
  .balign 64
source: .skip 6400
target: .skip 6600
END
  assert_events copy self Ir=6 Dr=6401 Dw=6400 D1mr=100 D1mw=100 DLmr=100 DLmw=100 Bc=0
  assert_events scan self Ir=6 Dr=101 Dw=1 D1mr=0
  assert_events unused_load self Dr=2 D1mr=1
  assert_events _start inclusive Dr=6504 Dw=6404 D1mr=101 D1mw=101
}

@test "addresses that the operand alone does not give" {
  count_assembly <<'END'
function _start
  lea table+4096(%rip), %rbx
  call choose
  call revisit
  exit
function choose
  mov $8*1024+63, %ecx
  bt %rcx, (%rbx)               # The word at 1024.
  mov $-1, %ecx
  lock bts %ecx, (%rbx)         # At -4.
  mov $0x10000+8*512, %ecx
  btr %cx, (%rbx)               # At 512.
  mov $0x1c8, %eax
  xlat                          # At 200.
  mov %rsp, %rbp
  lea 2048(%rbx), %rsp
  pop 120(%rsp)                 # From 2048 to 2176.
  mov %rbp, %rsp
  ret
function revisit
  mov 1024(%rbx), %al
  mov -4(%rbx), %al
  mov 512(%rbx), %al
  mov 200(%rbx), %al
  mov 2176(%rbx), %al
  ret
  .bss
  .balign 64
table: .skip 8192
END
  assert_events choose self Dr=6 D1mr=5 Dw=1 D1mw=1 Bc=0
  assert_events revisit self Dr=6 D1mr=0
}

@test "gathers and masked moves count the elements that are selected" {
  require_cpu_flag avx2
  count_assembly <<'END'
function _start
  lea table+4096(%rip), %rax
  vmovdqu indexes(%rip), %ymm9
  vmovdqu mask(%rip), %ymm2
  vmovdqu %ymm2, %ymm10
  call gather
  call masked
  exit
function gather
  vpgatherdd %ymm10, (%rax,%ymm9,4), %ymm0
  ret
function masked
  vmaskmovps 2048-16(%rax), %ymm2, %ymm0       # Elements 0 to 3 in one line, and 7 in the next.
  vmaskmovps %ymm0, %ymm2, 3072-32(%rax)
  ret
  .data
indexes: .long -16, 0, 1, 160, 320, 336, 352, 480
mask: .long -1, -1, -1, -1, 0, 0, 0, -1
  .bss
  .balign 64
table: .skip 8192
END
  assert_events gather self Dr=6 D1mr=4
  assert_events masked self Dr=6 D1mr=2 Dw=5 D1mw=1
}

@test "AVX-512 masks" {
  require_cpu_flag avx512bw
  count_assembly <<'END'
function _start
  lea table(%rip), %rax
  vmovdqu32 indexes(%rip), %zmm20
  mov $0x8003, %ecx
  kmovd %ecx, %k1
  kmovd %ecx, %k2
  call scatter
  call masked
  exit
function scatter
  vpscatterdd %zmm0, (%rax,%zmm20,8){%k2}
  ret
function masked
  mov $10, %ecx
1:vmovdqu8 2048+48(%rax), %zmm0{%k1}            # Only bytes in the first line.
  vmovdqu8 4096(%rax), %zmm0{%k1}
  vmovdqu8 4096(%rax), %zmm0{%k2}               # The scatter has cleared its mask.
  vpcompressd %zmm0, 6144+52(%rax){%k1}         # Three elements, up to the end of a line.
  loop 1b
  ret
  .data
indexes: .long 0, 1, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112
  .bss
  .balign 64
table: .skip 8192
END
  assert_events scatter self Dw=3 D1mw=2
  assert_events masked self Dr=21 D1mr=2 Dw=10 D1mw=1
}

@test "AVX-512 masks that do not select the operand's elements" {
  require_cpu_flag avx512_vnni
  count_assembly <<'END'
function _start
  lea table(%rip), %rax
  mov $0x8000, %ecx
  kmovd %ecx, %k1
  call whole
  call dot_product
  exit
function whole
  vinserti32x4 $3, (%rax), %zmm1, %zmm0{%k1}
  vpslld 64(%rax), %zmm1, %zmm0{%k1}
  vpermd 128+32(%rax), %zmm1, %zmm0{%k1}        # Two lines.
  mov 128(%rax), %cl
  mov 192(%rax), %cl
  ret
function dot_product
  vpdpbusd 1024+32(%rax), %zmm1, %zmm0{%k1}     # The last four bytes.
  mov 1024+64(%rax), %cl
  ret
  .bss
  .balign 64
table: .skip 2048
END
  assert_events whole self Dr=6 D1mr=3
  assert_events dot_product self Dr=3 D1mr=1
}

@test "recursion and tail calls count each event once" {
  build mutual_recursion
  count ./mutual_recursion 1000
  local event
  for event in Dr Dw Bc Bcm D1mw; do
    assert_events even inclusive \
      "$event=$(($(figure even "self.$event") + $(figure odd "self.$event")))"
  done
}

@test "random programs with faults and signals run as they do natively" {
  local seed
  for seed in 1 2 3 4; do
    { support random_program $seed signals && cat "$PROGRAMS/random_runtime.s"; } |
      assemble program -nostdlib -static -Wl,-Ttext-segment=0x$((seed % 2 ? 4 : 6000000))00000
    count ./program
    assert_matches_single_stepping ./program
  done
}

# `tick` reads its return address and nothing else.
@test "signals, threads, fibers and flushes lose no event" {
  local rounds signals
  build_once signals
  count_ending_with 0 ./signals storm
  read -r rounds signals <counted.out
  assert_events tick self Dr=$((rounds * 10000 + signals)) Dw=0
  count_program workers 2 3 1000
  assert_events tick inclusive Dr=6000
  count_scenario stacks migrate
  assert_events tick inclusive Dr=100000
  count_scenario generated map_twice
  assert_events expect inclusive Dr=$(($(figure expect self.Dr) + 1000))
}

@test "the sizes are recorded" {
  count true
  assert_matches "$(jq '.events[] | select(.name == "DLmr").description' report.json)" \
    "1048576 bytes, 16 ways, lines of 64"
}

@test "impossible sizes are refused with the reason" {
  local case
  for case in "--D1=32768,8,48:power of two from 16" "--D1=30000,8,64:number of sets" \
    "--LL=64,2,64:room for a line" "--I1=32768,0,64:at least one way" "--I1=32K,8,64:SIZE,WAYS,LINE" \
    "--D1=1073741824,8,64:at most 131072 lines"; do
    run -2 "$QUERN" count --cache "${case%%:*}" true
    assert_matches "$output" "${case%%:*}.*${case#*:}"
  done
  run -2 "$QUERN" count --D1=32768,8,64 true
  assert_matches "$output" "needs --cache"
}
