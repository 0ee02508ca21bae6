#!/usr/bin/env bats
# Massif's files: fresh recordings beside ms_print, and a small one worked out by hand.

load reading

ODD=$QUERN_SOURCE_DIR/tests/fuzz/seeds/massif/odd.out
SELF='[.functions[] | select(.self.peak_bytes > 0) | [.name, .self.peak_bytes]]'

massif() {
  valgrind -q --tool=massif --massif-out-file="$1" "${@:2}" ./story
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  g++ -g -O2 "$QUERN_SOURCE_DIR/tests/programs/heap_story.cpp" -o story
  massif plain.out --time-unit=B &
  massif chosen.out --time-unit=ms --stacks=yes --alloc-fn='load_rows()'
  wait $!
}

@test "a recording has the figures that the program was built to have" {
  expect "$SELF | map(select(.[0] | test(\"^0x|^_\") | not))" \
    '[["load_rows",1000000],["build_index",300000],["leak",56000]]' \
    report "$BATS_FILE_TMPDIR/plain.out"
  expect '.inlined[] | select(.name == "make_buffer") | .self.peak_bytes' 300000 \
    report --by inline "$BATS_FILE_TMPDIR/plain.out"
  expect "[($SELF)[0], .heap[0].time_unit, .heap[0].peak.stack_bytes > 0]" \
    '[["main",1000000],"ns",true]' report "$BATS_FILE_TMPDIR/chosen.out"
}

@test "snapshots and the peak's functions are ms_print's" {
  ms_print "$BATS_FILE_TMPDIR/plain.out" | tr -d , >printed
  theirs=$(awk 'NF == 6 && /^[ 0-9]+$/ { printf "[%s,%s,%s],", $2, $4, $5 }' printed)
  expect '.heap[0].moments | map([.time, .live_bytes, .overhead_bytes])' "[${theirs%,}]" \
    report "$BATS_FILE_TMPDIR/plain.out"
  peak=$(grep -oP '\d+(?= \(peak\))' printed)
  awk -v peak="$peak" 'NF == 6 && /^[ 0-9]+$/ { now = $1 } now == peak' printed >tree
  for name in main load_rows build_index leak; do
    theirs=$(grep -oP "\d+(?=B\) 0x\w+: $name\b)" tree | paste -sd+)
    expect ".functions[] | select(.name == \"$name\").inclusive.peak_bytes" $((theirs)) \
      report "$BATS_FILE_TMPDIR/plain.out"
  done
}

@test "the marked peak counts, with odd names, inlining, recursion and the threshold" {
  expect "$SELF" \
    '[["walk",400],["Cart::operator()",300],["0x30a0",200],["walk",90],["(below threshold)",10]]' \
    report "$ODD"
  expect '.functions[1:3] | map(.object)' '["/opt/my shop (x86/libcart.so",""]' report "$ODD"
  run -0 "$QUERN" convert "$ODD" --to folded -o -
  [[ $output == *'main;walk;walk;walk;grow'*' 400'* ]]
  [[ $output == *'(callers below threshold);Cart::operator() 50'* ]]
}

@test "without a mark the largest snapshot counts, even with no tree" {
  sed 's/=peak/=detailed/' "$ODD" >file
  expect "$SELF" '[["(unknown)",5000]]' report file
  run -0 "$QUERN" report file
  [[ $output == *--detailed-freq=1* ]]
}

@test "the heap over time has every snapshot, also after conversion" {
  "$QUERN" convert "$ODD" --to quern -o odd.quern
  for file in "$ODD" odd.quern; do
    expect '.heap[0].moments | map([.time, .live_bytes, .overhead_bytes, .stack_bytes, (.held_bytes | values |= add)])' \
      '[[0,5000,0,0,null],[20000000,1000,24,400,1000],[35000000,100,8,0,100]]' report "$file"
  done
  sed 's/^time_unit: ms/time_unit: s/; s/^time=20/time=1.5e-2/' "$ODD" >file
  expect '.heap[0].peak.time' 15000000 report file
}

@test "the text chart draws each level until the next, and marks the peak" {
  {
    printf 'desc: x\ncmd: y\ntime_unit: i\n'
    printf 'snapshot=0\ntime=%d\nmem_heap_B=%d\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n' \
      0 0 25 512 50 1024 75 128 100 0
  } >file
  COLUMNS=36 run -0 "$QUERN" report file
  [[ $output == *'
  1.00 KiB │            ██████
           │            ██████
           │            ██████
           │            ██████
           │      ████████████
           │      ████████████
           │      ████████████
         0 │      █████████████████
                   peak ↑
            0       100 instructions'* ]]
}

@test "a file cut short gives what it holds" {
  sed '/0x2010/,$d' "$ODD" >file
  printf ' n2: 30' >>file
  expect "[$SELF, (.warnings | map(test(\"cut short\")))]" \
    '[[["(unknown)",600],["walk",400]],[true]]' report file
  head -c -1 "$ODD" >file
  expect '[(.heap[0].moments | length), .warnings]' '[3,[]]' report file
}

@test "a damaged file is refused with the line and the cause" {
  sed 's/^mem_heap_B=1000/mem_heap_B=1x00/' "$ODD" >file
  refuses "file: line 17: what follows 'mem_heap_B=' is not a number" report file
  sed 's/^n5:/n6:/' "$ODD" >file
  refuses "line 35: expected a node" report file
  sed '/^time=20/d' "$ODD" >file
  refuses "line 16: expected a line that begins with 'time='" report file
}

@test "heaptrack_print's file reads, with its header after the snapshots or cut off" {
  printf '%s\n' snapshot=0 time=0.25 mem_heap_B=70 mem_heap_extra_B=0 mem_stacks_B=0 \
    heap_tree=detailed 'n1: 70 (heap allocation functions)' ' n0: 70 0x10: grow (/opt/app)' >early
  { cat early && printf 'desc: heaptrack\ncmd: ./app\ntime_unit: s'; } >file
  expect "[$SELF, .heap[0].peak.time, .warnings]" '[[["grow",70]],250000000,[]]' report file
  expect "[$SELF, (.warnings | map(test(\"cut short\")))]" '[[["grow",70]],[true]]' report early
  sed 's/unit: s/unit: B\n/' file >other
  refuses "line 11: a time unit that follows the snapshots must be s" report other
}

@test "a file with no time unit, or with CR alone, is refused with the way out" {
  sed '/^time_unit/d' "$ODD" >file
  refuses "the header lacks its 'time_unit:' line" report file
  tr '\n' '\r' <"$ODD" >file
  refuses 'CR alone' report file
}
