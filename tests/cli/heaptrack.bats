#!/usr/bin/env bats
# heaptrack's files: a fresh recording beside heaptrack_print, and small ones worked out by hand.

load reading

SEEDS=$QUERN_SOURCE_DIR/tests/fuzz/seeds/heaptrack
SELF='[.functions[] | select(.self.allocations > 0) | [.name, .self[]]] | sort'

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  g++ -g -O2 "$QUERN_SOURCE_DIR/tests/programs/heap_story.cpp" -o story
  # Without a display it cannot open its own viewer.
  env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o story ./story >/dev/null 2>&1
  STORY=$(echo "$BATS_FILE_TMPDIR"/story.[gz]*)
  export STORY
}

@test "a recording has the figures that the program was built to have" {
  # In the order allocations, allocated_bytes, peak_bytes, leaked_bytes, temporary.
  expect "$SELF | map(select(.[0] | test(\"^0x|^_\") | not))" \
    '[["build_index",1,300000,300000,0,1],["come_late",1,700000,0,0,1],["leak",7,56000,56000,56000,0],["load_rows",100,1000000,1000000,0,0],["scratch",500,12000,0,0,500]]' \
    report - <"$STORY"
  expect '.inlined[] | select(.name == "make_buffer") | .self.peak_bytes' 300000 \
    report --by inline "$STORY"
  expect '.heap[0] | [.time_unit, .holders[:2], .peak.held_bytes[:2]]' \
    '["ns",["load_rows","build_index"],[1000000,300000]]' report "$STORY"
}

@test "totals and inclusive figures are heaptrack_print's" {
  "$QUERN" report --json "$STORY" >ours.json
  for pair in allocations:allocations temporary:temporary peak:peak_bytes leaked:leaked_bytes; do
    heaptrack_print "$STORY" --disable-builtin-suppressions -F stacks \
      --flamegraph-cost-type "${pair%:*}" >/dev/null
    theirs=$(for name in '' main load_rows build_index leak scratch come_late; do
      awk -v name="$name" '!name || $0 ~ "(^|;)" name "[( ]" { sum += $NF } END { print sum + 0 }' stacks
    done)
    ours=$(jq --arg event "${pair#*:}" '(.events[] | select(.name == $event).total),
      (("main", "load_rows", "build_index", "leak", "scratch", "come_late") as $name |
        .functions[] | select(.name == $name).inclusive[$event])' ours.json)
    [[ $ours == "$theirs" ]]
  done
}

@test "versions 2 and 3 give the peak of the whole program, and skip operator new" {
  for version in 2 3; do
    expect "$SELF" '[["cache",1,7,7,7,0],["load",2,200,200,0,0],["main",2,350,200,0,1]]' \
      report "$SEEDS/version-$version"
  done
  expect '.inlined[] | select(.name == "grow") | .self.allocations' 2 \
    report --by inline "$SEEDS/version-3"
  expect '.heap[0].moments | map([.time / 1e6, .live_bytes])' \
    '[[0,0],[20,207],[20,407],[40,107],[50,7],[50,7]]' report "$SEEDS/version-3"
}

@test "version 0 goes by addresses, and an attached recording says what it lacks" {
  expect "$SELF" '[["load",2,110,100,10,0],["main",1,50,50,0,1]]' report "$SEEDS/version-0"
  expect '.warnings | map(test("attached"))' '[true]' report "$SEEDS/version-0"
  # Too short for its time stamps.
  expect '.heap[0] | [.time_unit, .peak.time]' '["bytes",150]' report "$SEEDS/version-0"
}

@test "suppressed leaks stay in leaked_bytes, and are set apart in the text" {
  for row in '^cach*e$ 7' 'ach 7' 'shop.c 7' '/opt/* 7' 'main$ 7' '^ache 0' 'cach$ 0' 'grow 0'; do
    sed "s|^S .*|S leak:${row% *}|" "$SEEDS/version-3" >file
    expect '[.events[3].total, .heap[0].suppressed_bytes]' "[7,${row#* }]" report file
  done
  run -0 "$QUERN" report "$SEEDS/version-3"
  [[ $output == *"0 B leaked, and 7 B more that is suppressed"* ]]
}

@test "a command may hold line breaks" {
  sed 's/^X .*/X python3 -c\nx = 1\na = []/' "$SEEDS/version-3" >file
  expect '[.heap[0].command, .events[0].total, .warnings]' '["python3 -c x = 1 a = []",5,[]]' \
    report file
}

@test "a long run keeps few moments, and among them the true peak" {
  {
    printf 'v 10400 3\ns 1 f\ni 10 0 1\nt 1 0\na 10 1\na 1000 1\n'
    awk 'BEGIN { for (i = 1; i <= 20000; i++) printf "+ 0\n%s- 0\nc %x\n", i == 7777 ? "+ 1\n- 1\n" : "", i }'
    echo '# ips: 1'
  } >file
  expect '.heap[0] | [(.moments | length | . > 200 and . < 510), .peak.live_bytes, .peak.time, .moments[-1].time]' \
    '[true,4112,7776000000,20000000000]' report file
}

@test "small stacks of one site are added up over time" {
  {
    printf 'v 10400 3\ns 1 f\ns 1 g\ni 10 0 1\ni 20 0 2\nt 1 0\n'
    # 2,000 depths of recursion in f, each of which calls g for 16 bytes.
    awk 'BEGIN { for (i = 0; i < 2000; i++) printf "t 2 %x\nt 1 %x\na 10 %x\n+ %x\n", 2 * i + 1, 2 * i + 1, 2 * i + 2, i }'
    printf 'c 64\n# ips: 2\n'
  } >file
  expect '.heap[0] | [.holders, .moments[-1].held_bytes]' '[["g"],[32000]]' report file
}

@test "a file cut short gives what it holds" {
  sed '/^c 14/,$d' "$SEEDS/version-3" >file
  printf 'a c' >>file
  expect '[.events[0].total, (.warnings | map(test("cut short")))]' '[3,[true]]' report file
}

@test "a damaged, a newer and a raw file are refused with the cause" {
  sed 's/^+ 2/+ 9/' "$SEEDS/version-3" >file
  refuses 'file: line 29: no earlier line defines allocation 9' report file
  sed 's/^t 3 1/t 3 7/' "$SEEDS/version-3" >file
  refuses 'line 18: no earlier line defines trace 7' report file
  sed 's/^a 64/a 7fffffffffffffff/' "$SEEDS/version-3" >file
  refuses 'line 24: the total cost in allocated_bytes overflows' report file
  sed '1s/3$/4/' "$SEEDS/version-3" >file
  refuses 'version 4' report file
  printf 'v 10400 3\nx 4 /a/b\nX b\nm 1 -\nt 7f0010 0\n+ 10 1 5500\n' >file
  refuses 'heaptrack_interpret' report file
}
