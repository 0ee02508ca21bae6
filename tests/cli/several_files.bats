#!/usr/bin/env bats
# Several files as one profile, and what is no profile at all.

load reading

self_costs() {
  expect '[.functions[] | [.name, .self[]]]' "$@"
}

@test "Callgrind's files of threads and dumps add up to their totals" {
  cat >threads.c <<'END'
#include <pthread.h>
volatile int sink;
void leaf(void) { sink++; }
void *work(void *rounds) { for (long i = 0; i < (long)rounds; i++) leaf(); return 0; }
void middle(void) {}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, (void *)100);
  pthread_join(thread, 0);
  middle();
  work((void *)23);
}
END
  gcc -g -pthread threads.c -o threads
  valgrind -q --tool=callgrind --separate-threads=yes --dump-instr=yes --dump-before=middle \
    --callgrind-out-file=out ./threads
  expect '.events[0].total' "$(awk '/^totals:/ {sum += $2} END {print sum}' out*)" report out*
  expect '[.functions[] | select(.name == "leaf") | .calls]' '[123]' report out*
  grep -q 'out: the file is empty' answer.json
  expect '[.functions[] | select(.name == "leaf") | .calls]' '[100]' report out* --thread 2
  expect '[.functions[] | select(.name == "leaf") | .calls]' '[23]' report out* --part 2 --thread 1
  expect '[.lines[] | select(.line == 3)] | length' 1 annotate out* leaf
}

@test "events are matched by name" {
  printf 'events: A B\nfn=f\n1 1 20\nfn=g\n5 2 30\n' >one
  printf 'events: C A\nfn=f\n2 500 4\n' >two
  self_costs '[["f",5,20,500],["g",2,30,0]]' report one two
  grep -q 'not all have the same events' answer.json
}

@test "stacks are joined, whatever their decimals" {
  printf 'main;f 2\nmain;g 1\n' >one
  printf 'main;f 0.25\n' | gzip >two
  "$QUERN" convert one two one --to quern -o all.quern
  run -0 --separate-stderr "$QUERN" convert all.quern --to folded -o -
  [[ $(awk '{print $1, $2 + 0}' <<<"$output" | sort) == $'main;f 4.25\nmain;g 2' ]]
  expect '.threads | length' 2 report one two --by thread
}

@test "a recording given twice has the same rows, doubled" {
  "$QUERN" count -q --stacks -o run.quern -- true
  "$QUERN" report run.quern --json >once.json
  local rows='[.functions[] | [.name, .calls, .self.Ir, .inclusive.Ir]]'
  expect "$rows" "$(jq -c "$rows | map([.[0], .[1:][] * 2])" once.json)" report run.quern run.quern
}

@test "files with stacks and without open together" {
  printf 'main;f 2\n' >stacks
  printf 'events: samples\nfn=f\n0 5\n' >graph
  expect '.events[0].total' 7 report stacks graph --tree
  grep -q 'only some of the files have stacks' answer.json
}

@test "a warning or an error names its file" {
  printf 'events: A\n1 1\n' >good
  printf 'events: A\nsummary: 9\n1 1\n' >odd
  printf 'events: A\n1 x\n' >bad
  printf 'events: A\n1 9223372036854775807\n' >huge
  expect '.warnings[0] | startswith("odd: ")' true report good odd
  refuses 'bad: line 2:' report good bad
  refuses 'good and 1 more: the total cost in A overflows' report good huge
}

@test "what is no profile is named for what it is" {
  : >empty
  refuses 'empty: the file is empty' report empty
  refuses 'so are the others' report empty empty
  refuses 'it is a folder' report .
  refuses 'this is a program, not a profile' report "$QUERN"
  echo 'Dear reader,' >letter
  refuses 'Callgrind, Cachegrind' report letter
}

@test "a relative of our formats comes with the way to open it" {
  printf 'threadcreate profile: total 0\n' >threads
  printf 'heap profile: 1: 32 [2: 64] @ heap/1048576\n1: 32 [2: 64] @ 0x4a1 0x4b2\n' >heap
  printf -- '--- mutex:\ncycles/second=1000\n' >mutex
  local file
  for file in threads heap mutex; do
    refuses "$file: this is pprof's old text format; fetch it from Go without ?debug=1" report "$file"
  done
  for layout in '<5Q' '>5Q' '<5I' '>5I'; do
    python3 -c "import struct; open('cpu', 'wb').write(struct.pack('$layout', 0, 3, 0, 10000, 0))"
    refuses "gperftools; convert it with 'pprof -proto" report cpu
  done
  python3 -c "import struct; open('bsd', 'wb').write(struct.pack('<QQII', 0, 64, 72, 0x51879))"
  refuses "BSD's layout" report bsd
  echo 'Flat profile:' >flat
  refuses 'the gmon.out itself' report flat
  echo 'heap profile;main 3' >stacks
  expect '.events[0].total' 3 report stacks
}

@test "one unit may be spelt in two ways, but a time is no count" {
  echo 'main 3' >stacks
  echo '[{"ph":"X","name":"main","ts":0,"dur":2}]' >trace
  "$QUERN" convert stacks --to pprof -o counts
  "$QUERN" convert trace --to pprof -o nanoseconds
  expect '[.events[].total]' '[6,4000]' report stacks counts trace nanoseconds
  gzip -d <counts | sed 's/samples/wall_ns/' >renamed
  refuses 'is in count, but that of an earlier file is in ns' report trace renamed
}
