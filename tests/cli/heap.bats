#!/usr/bin/env bats
# `quern heap` on programs whose figures follow from their text, and beside heaptrack.

load helpers
load heap

setup_file() {
  build_allocating
}

@test "each function and operator, and each event" {
  record "$BATS_FILE_TMPDIR/allocating" events
  assert_equal "$(jq --raw-output '[.events[].name] | join(" ")' report.json)" \
    "allocations allocated_bytes peak_bytes leaked_bytes temporary short_lived" "events"
  assert_each_way
  assert_heap temporaries 100000 1600000 0 0 100000 100000
  assert_heap pairs 2000 32000 0 0 1000 2000
  assert_heap growth 10 55000 0 0 10 10
  assert_heap leak 1 1234 1234 1234 0 0
  assert_heap spike 1 50000000 50000000 0 1 1
}

@test "sizes, lifetimes and regrowth by the user's line" {
  record "$BATS_FILE_TMPDIR/allocating" sites
  assert_site 'malloc(3000)' '[.lifetimes[][]]' '[0,1,8,1,64,2,512,1]'
  assert_site 'malloc(3000)' '[.sizes[][]]' '[4096,5,15000]'
  # Rounds of 8, 9, 64 and 65 blocks, whose sizes run from 1 to 32 and again.
  assert_site '1 + i % 32' '[.sizes[] | .up_to, .allocations]' '[1,7,2,6,4,12,8,24,16,33,32,64]'
  assert_site 'numbers.push_back' '[.function, .self.allocations, .regrowths]' '["fill_vector",11,10]'
  assert_site 'realloc(block, size)' .regrowths 9
  assert_equal "$(jq '[.sizes[].allocations] | add' report.json)" "$(jq '.events[0].total' report.json)" "all sizes"
  "$QUERN" report profile.quern --by site --json --hide live_for >report.json
  assert_site 'live_for(allocations);' '[.lifetimes[].allocations] | add' 151
}

# 300 blocks of 100 bytes lie in a chunk of 100,000.
assert_pools() {
  assert_site 'take(arena, 100)' '[.self[]]' '[500,50000,30000,0,1,17]'
  assert_site 'malloc(100000)' '[.self[]][:4]' '[1,100000,70000,0]'
  assert_site 'take(arena, 30)' '[.self[]]' '[1,30,0,0,1,1]'
  assert_site 'take(&fixed, 70)' '[.self.leaked_bytes, .leaked_blocks]' '[70,1]'
}

# 64 MiB less 16, and 24 more; less 10 at the end.
assert_mappings() {
  assert_equal "$(jq --compact-output '.heap[0] | [.most_mapped_bytes, .moments[-1].mapped_bytes] | map(. / 1048576)' \
    report.json)" '[72,62]' "mapped mebibytes"
  assert_heap use_mappings 1 50000000
}

@test "pools borrow their bytes from the block that they lie in, and mappings have a track" {
  record "$BATS_FILE_TMPDIR/allocating" pools
  assert_pools
  record "$BATS_FILE_TMPDIR/allocating" mappings
  assert_mappings
}

@test "quern.h marks pools with any compiler, syntax and kind of program" {
  cat >pool.c <<'END'
#include "quern.h"
#include <stdlib.h>
int main(void) {
  char room[64];
  quern_pool_allocated(room, room, 24);
  quern_pool_allocated(room, room + 24, 40);
  quern_pool_allocated(room, 0, 1000);
  quern_pool_freed(room, room);
  return 0;
}
END
  local way
  for way in 'gcc -std=c89 -pedantic -O2' 'gcc -masm=intel -no-pie -fno-pie' 'g++ -x c++ -std=c++98 -Wold-style-cast -O2 -flto' \
    'clang -O2 -fuse-ld=lld -no-pie' 'clang -masm=intel -static'; do
    $way -Wall -Wextra -Werror -I "$QUERN_SOURCE_DIR/include" pool.c -o pool
    ./pool
    record ./pool
    assert_heap main 2 64 64 40
  done
}

@test "a static program, as the first or as a child, comes out the same" {
  g++ -static "$BATS_FILE_TMPDIR/allocating.o" -o static 2>/dev/null
  record ./static events
  assert_each_way
  assert_heap pairs 2000 32000 0 0 1000 2000
  assert_heap spike 1 50000000 50000000 0 1 1
  record sh -c './static pools; true'
  assert_site 'take(arena, 100)' '.self.allocations' 500
  record ./static pools
  assert_pools
  record ./static mappings
  assert_mappings
  record ./static stacks
  assert_heap left 2000 2000 2000 2000
  assert_heap descend 1 7 7 7
  assert_heap get_signal 1 11 11 11
  record ./static threads
  assert_heap produce 40000 2000000 0 0
  assert_heap take_turn 1500 15000000000 10000000 0 1500 1500
  record ./static children
  assert_heap leak 4 12000000 3000000 12000000
  record_ending_with 137 ./static killed
  assert_heap leak 1 99 99 99
  run -0 "$QUERN" heap -o profile.quern ./static events
  assert_matches "$output" '; 1.21 KiB leaked'
}

@test "an allocator within a dynamic program is followed" {
  cat >own.cpp <<'END'
#include <cstddef>
alignas(16) static char room[1 << 20], *next = room;
static void *take(size_t size) { return (next += (size + 15) & -16) - ((size + 15) & -16); }
#ifdef NEW
void *operator new(size_t size) { return take(size); }
void operator delete(void *, size_t) noexcept {}
#else
extern "C" void *malloc(size_t size) { return take(size); }
extern "C" void free(void *) {}
#endif
END
  echo 'int main() { delete new long; return !new int; }' >main.cpp
  g++ main.cpp own.cpp -DNEW -o own
  record ./own
  assert_heap main 2 12 8 4
  g++ main.cpp own.cpp -DNEW -static-libstdc++ -Wl,-u,_ZSt15get_new_handlerv -o own
  record ./own
  assert_heap main 2 12
  g++ main.cpp -static-libstdc++ -o standard
  run -0 "$QUERN" heap -o profile.quern ./standard
  [[ $output != *translator* ]]
  g++ main.cpp own.cpp -o own
  record env ./own
  assert_heap main 2 12 8 4
  record_ending_with 0 --route preload ./own
  assert_matches "$(jq .warnings report.json)" 'has a malloc of its own'
}

@test "generated code has the names of its perf map" {
  cat >generating.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
  // push rbp; mov rbp, rsp; call rsi; pop rbp; ret
  char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), name[64];
  sprintf(name, "/tmp/perf-%d.map", getpid());
  for (int i = 0; i < 2; i++) {
    void *(*call)(size_t, void *) = memcpy(code + 16 * i, "\x55\x48\x89\xe5\xff\xd6\x5d\xc3", 8);
    call(100 + i, malloc);
  }
  FILE *map = fopen(name, "w");
  fprintf(map, "%lx 8 first\n%lx 8 second\n", (long)code, (long)code + 16);
  return fclose(map);
}
END
  gcc -fno-omit-frame-pointer generating.c -o generating
  record ./generating
  rm "/tmp/perf-$("$QUERN" report profile.quern --by thread --json | jq '.threads[0].process').map"
  assert_heap first 1 100
  assert_heap second 1 101
}

@test "other allocators, linked or preloaded" {
  g++ "$BATS_FILE_TMPDIR/allocating.o" -o linked -l:libjemalloc.so.2
  record ./linked events
  assert_each_way
  record env LD_PRELOAD=libtcmalloc_minimal.so.4 "$BATS_FILE_TMPDIR/allocating" events
  assert_each_way
}

@test "callers that alternate above alloca, deep recursion and a signal handler" {
  record "$BATS_FILE_TMPDIR/allocating" stacks
  assert_heap left 2000 2000 2000 2000
  assert_heap right 1000 1000 1000 1000
  assert_heap descend 1 7 7 7
  assert_heap get_signal 1 11 11 11
  assert_equal "$(figure __libc_start_main inclusive.leaked_bytes)" 3018 "leaks that reach the entry"
}

@test "blocks that another thread frees, and more threads in turn than there are rings" {
  record "$BATS_FILE_TMPDIR/allocating" threads
  assert_heap produce 40000 2000000 0 0
  assert_heap take_turn 1500 15000000000 10000000 0 1500 1500
}

@test "children in turn each leak, but share no peak" {
  record "$BATS_FILE_TMPDIR/allocating" children
  assert_heap growth 40 220000 0 0 40 40
  assert_heap leak 4 12000000 3000000 12000000
}

@test "SIGKILL loses nothing" {
  record_ending_with 137 "$BATS_FILE_TMPDIR/allocating" killed
  assert_heap temporaries 100000 1600000
  assert_heap leak 1 99 99 99
}

@test "libraries that are loaded at one address in turn" {
  for name in first second; do
    gcc -shared -fPIC -x c - -o "$name.so" <<<"void *malloc(unsigned long); void $name(void) { malloc(sizeof \"$name\"); }"
  done
  record "$BATS_FILE_TMPDIR/allocating" plugins ./first.so first ./second.so second
  assert_heap first 1 6
  assert_heap second 1 7
}

@test "C++ plug-ins of a C program keep their own operators, and deep binding hides nothing" {
  gcc -x c - -o host <<<'#include <dlfcn.h>
    int main(int count, char **names) {
      int sum = 0;
      while (*++names) sum += ((int (*)(void))dlsym(dlopen(*names, RTLD_LAZY), "run"))();
      return sum;
    }'
  g++ -shared -fPIC -x c++ - -o plain.so <<<'extern "C" int run() { delete new long; return 0; }'
  g++ -shared -fPIC -x c++ - -o own.so <<<'static int count; static long room;
    void *operator new(unsigned long) { count++; return &room; }
    extern "C" int run() { new long; return count; }'
  record_ending_with 1 ./host ./plain.so ./own.so
  assert_heap run 1 8
  gcc -shared -fPIC -x c - -o deep.so <<<'void *malloc(unsigned long); void deep(void) { malloc(123); }'
  DEEP=1 record "$BATS_FILE_TMPDIR/allocating" plugins ./deep.so deep
  assert_heap deep 1 123
}

@test "a jump out of the allocator, and a limit on address space" {
  record "$BATS_FILE_TMPDIR/allocating" jump
  assert_heap descend 1 7 7 7
  record "$BATS_FILE_TMPDIR/allocating" confined
  assert_heap take_turn 1 10000000
}

@test "streams that are never closed are leaks, though the standard ones are not" {
  gcc -g -x c - -o streams <<<'#include <stdio.h>
    int main(void) { puts(""); for (int i = 0; i < 100; i++)
      fputs("x", fopen("/dev/null", "w")); }'
  record ./streams
  assert_equal "$(jq --compact-output '[.sites[] | .line, .leaked_blocks, .suppressed_bytes > 0]' report.json)" \
    '[3,200,false,2,1,true]' "sites"
}

@test "the summary sets known and chosen leaks apart" {
  run -0 "$QUERN" heap -o profile.quern "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '47.8 MiB at its peak.*; 1.21 KiB leaked'
  run -0 "$QUERN" heap -o profile.quern --suppress '^leak$' "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '; 0 B leaked'
}

@test "a file of suppressions" {
  printf '\xef\xbb\xbf# Ours\r\n\r\nleak:other\r\n  leak:^le*k$ ' >known
  run -0 "$QUERN" heap -o profile.quern --suppressions known "$BATS_FILE_TMPDIR/allocating" events
  assert_matches "$output" '; 0 B leaked, and [0-9.]+ KiB more'
  printf 'leak:other\n{\n' >known
  run -2 "$QUERN" heap -o profile.quern --suppressions known touch has-run
  assert_matches "$output" 'known: line 2: a suppression is a line such as leak:PATTERN'
  [[ ! -e has-run ]]
}

# heaptrack's own libstdc++ adds a block, which is the exceptions' pool.
@test "a real program has heaptrack's count and peak" {
  local script='local t = {} for i = 1, 20000 do t[i % 500] = {tostring(i)} end' peer
  env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o peer lua5.4 -e "$script" >/dev/null 2>&1
  peer=$(heaptrack_print peer.zst | sed -n 's/^calls to allocation functions: \([0-9]*\).*/\1/p')
  record lua5.4 -e "$script"
  assert_equal "$(jq '.events[0].total' report.json)" $((peer - 1)) "allocations"
  "$QUERN" report peer.zst --json >peer.json
  assert_equal "$(jq '.events[2].total' report.json)" "$(jq '.events[2].total - 72704' peer.json)" "peak"
}

@test "where allocations cannot be seen, it says why" {
  echo 'int main(void) { return 0; }' >empty.c
  gcc -static -s empty.c -o stripped
  gcc -m32 empty.c -o narrow
  run -125 "$QUERN" heap -o profile.quern ./stripped
  assert_matches "$output" 'cannot be seen: it is static, and has no symbol named malloc'
  run -125 "$QUERN" heap -o profile.quern ./narrow
  assert_matches "$output" 'cannot be seen: a program must be for x86-64'
  [[ ! -e profile.quern ]]
  record_ending_with 0 sh -c './stripped; ./narrow; true'
  assert_matches "$(jq .warnings report.json)" 'allocations of ./stripped cannot be seen'
  assert_matches "$(jq .warnings report.json)" 'allocations of narrow cannot be seen'
  unshare --user --ipc true 2>/dev/null || return 0
  record_ending_with 0 unshare --user --ipc true
  assert_matches "$(jq .warnings report.json)" 'allocations of true cannot be seen'
}

# start_churning [ARGUMENT]: sets $program, which ends when descriptor 8 is closed.
start_churning() {
  "$QUERN" doctor | grep -q '^yes  Attaching' || skip "this machine forbids attaching"
  mkfifo input output
  ./churning "$@" <input >output 3>&- &
  program=$!
  exec 8>input
  read -r <output
}

attach_often() {
  start_churning "$@"
  local turn
  for ((turn = 0; turn < ${QUERN_ATTACHES-3}; turn++)); do
    bounded "$QUERN" heap -q -o profile.quern -p "$program" --duration 50ms
  done
  exec 8>&-
  wait "$program"
  "$QUERN" report profile.quern --json >report.json
  # Each of up to three threads holds 64 blocks of under 5,000 bytes.
  jq --exit-status '(.warnings | length == 1) and .events[2].total <= 3 * 64 * 5000
    and (.functions[0] | .name == "refill" and .self.allocations > 0)
    and any(.functions[]; .name == "work")' report.json
}

@test "attaching again and again, by a thread that waits" {
  build churning -no-pie -fno-pie
  attach_often
}

@test "attaching again and again, where all threads are busy in jemalloc" {
  build churning -Wl,-z,now -l:libjemalloc.so.2
  attach_often busy
}

@test "a library that is loaded after attaching is followed" {
  gcc -shared -fPIC -x c - -o late.so <<<'#include <stdlib.h>
    void late(void) { free(malloc(1000)); malloc(77); }'
  gcc -x c - -o churning <<<'#include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      fputs("\n", stdout), fflush(stdout), getchar();
      ((void (*)(void))dlsym(dlopen("./late.so", RTLD_LAZY), "late"))();
    }'
  start_churning
  mkfifo notes
  "$QUERN" heap -o profile.quern -p "$program" 2>notes 3>&- 8>&- &
  { read -r && exec 8>&- && cat; } <notes
  wait
  "$QUERN" report profile.quern --json >report.json
  assert_heap late 2 1077 1000 77
}

@test "a program with a malloc of its own is left alone" {
  echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }' >own.c
  build churning own.c
  start_churning
  run -125 "$QUERN" heap -o profile.quern -p "$program" --duration 50ms
  assert_matches "$output" 'has a malloc of its own'
  run -1 grep heap.so "/proc/$program/maps"
  exec 8>&-
  wait "$program"
}

# examples/sessions_slow.c, whose 20,000 records have 500 bytes each.
@test "a recording of this format's version opens whole" {
  "$QUERN" report "$QUERN_SOURCE_DIR/tests/files/version-1-heap.quern" --by site --json >report.json
  assert_equal "$(jq --compact-output '[.findings[].kind, (.sites[0] | .line, .leaked_blocks, .sizes[][])]' report.json)" \
    '["only-grows",13,20000,512,20000,10000000]' "the finding and the site"
}
