#!/usr/bin/env bats
# opreport's XML. The files follow OProfile's schema, and the figures are worked out from them.

load reading

SEEDS=$QUERN_SOURCE_DIR/tests/fuzz/seeds/oprofile

@test "several events add up to samples, and a module without symbols keeps its count" {
  expect '[.events[] | [.name, .total]]' '[["samples",14],["CYCLES",12],["MISSES",2]]' \
    report "$SEEDS/threads.xml"
  expect '[.functions[] | [.name, .object, .self.samples, .calls]]' \
    '[["Set<int>::add","/opt/app",10,null],["[unknown]","/no-vmlinux",4,null]]' \
    report "$SEEDS/threads.xml"
}

@test "details give each thread its own lines" {
  costs='[.lines[] | select(.self.samples > 0) | [.file, .line, .self.samples]] | sort'
  expect "$costs" '[["/src/hash.h",3,3],["/src/set.cc",11,6],["/src/set.cc",12,1]]' \
    annotate "$SEEDS/threads.xml" 'Set<int>::add'
  expect "$costs" '[["/src/set.cc",12,1]]' annotate "$SEEDS/threads.xml" 'Set<int>::add' --thread 2
}

@test "a call that both ends list counts once, and so does recursion" {
  expect '[.functions[] | [.name, .self.samples, .inclusive.samples]]' \
    '[["walk",8,14],["memcpy",6,6],["main",1,15]]' report "$SEEDS/callgraph.xml"
  run -0 "$QUERN" report "$SEEDS/callgraph.xml" --by thread
  [[ $output == *60.0%*'CPU 0'*40.0%*'CPU 1'* ]]
}

@test "a report that is cut before its names keeps its counts" {
  sed '/<symboltable>/,$d' "$SEEDS/callgraph.xml" >cut.xml
  expect '[.events[0].total, .functions[0].name, any(.warnings[]; test("cut short"))]' \
    '[15,"[symbol 1]",true]' report cut.xml
}

@test "damage and entities are refused with their line" {
  sed '5s/>9</>9 9</' "$SEEDS/callgraph.xml" >bad.xml
  refuses "bad.xml: line 5: '9 9' is not a count" report bad.xml
  sed '8s/callees/callers/' "$SEEDS/callgraph.xml" >bad.xml
  refuses 'bad.xml: line 8: invalid XML: mismatched tag' report bad.xml
  sed '1a <!DOCTYPE profile [<!ENTITY name SYSTEM "own.txt">]>' "$SEEDS/callgraph.xml" >bad.xml
  refuses 'bad.xml: line 2: declarations of XML entities are refused' report bad.xml
}
