#!/usr/bin/env bats
# QML traces, and frames in reports. In clock.qtd, in milliseconds:
#   0-10 compile; 10-20 create { 12-15 binding { 13-14 } }
#   58-160 handler { 59-159 { pad 60-70, pad 80-150 } }; 680-690 binding { 681-683 }
#   frames end at 24, 40, 56, 164, 180 and 700

load reading

CLOCK=$QUERN_SOURCE_DIR/tests/fuzz/seeds/qtd/clock.qtd
MS='def ms: . / 1e6;'

@test "calls and times are right although qmlprofiler gives nested calls each other's ends" {
  expect "$MS"'[.functions[] | select(.self.wall_ns > 0) | [.name, .calls, (.self.wall_ns, .inclusive.wall_ns | ms)]] | sort' \
    '[["binding for width",2,10,13],["compile Clock.qml",1,10,10],["create Item",1,7,10],["expression for onTriggered",1,20,100],["expression for width",2,3,3],["handler for onTriggered",1,2,102],["pad",2,80,80]]' \
    report "$CLOCK"
  expect '.functions[0] | [.file, .line, .object]' '["/app/time zones.js",2,"JavaScript"]' report "$CLOCK"
  expect '[.callers[] | .calls]' '[2]' report "$CLOCK" --callers pad
}

@test "the order of the ranges in the file does not matter" {
  { grep -v '^<range.*duration\|^</[pt]' "$CLOCK" && grep '^<range.*duration' "$CLOCK" | tac &&
    echo '</profilerDataModel></trace>'; } >reversed.qtd
  expect '[.functions[] | select(.base.self != .new.self or .base.calls != .new.calls)]' '[]' diff "$CLOCK" reversed.qtd
}

@test "a frame lasts from the last, or from the work that ended an idle time" {
  expect "$MS"'.surfaces[0].frames | map([(.start_ns, .time_ns | ms), .follows_idle])' \
    '[[0,24,false],[24,16,false],[40,16,false],[56,108,false],[164,16,false],[680,20,true]]' \
    report "$CLOCK" --by frame
  expect "$MS"'.surfaces[0] | [.count, .over_budget, (.first_ns, .p50_ns, .p90_ns | ms), .per_second, .usual.draw_calls]' \
    '[6,2,24,16,108,7.396,null]' report "$CLOCK"
  expect '.surfaces[0].over_budget' 1 report "$CLOCK" --budget 20ms
}

@test "a chosen frame is every command's range, and is set beside a usual one" {
  expect "$MS"'[(.events[0].total | ms), (.surfaces[0].slowest[] | .number, .cause.function, (.cause.time_ns | ms), .cause.stack)]' \
    '[102,4,"pad",80,["pad","expression for onTriggered","handler for onTriggered"]]' \
    report "$CLOCK" --frame slowest
  run -0 "$QUERN" report "$CLOCK" --frame 4
  grep -E '80.0 ms +0 s +\+80.0 ms' <<<"$output"
  run --separate-stderr -0 "$QUERN" convert "$CLOCK" --frame 1:6 --to folded -o -
  [[ $output == $'binding for width 8000000\nbinding for width;expression for width 2000000' ]]
}

@test "memory, pixmaps and animations are tracks" {
  expect '[.tracks[] | [.name, .series, .highest]] | sort' \
    '[["Animations and timers","",3],["JS memory","used",4096],["Pixmap cache","",20000],["Pixmaps loading","",0]]' \
    report "$CLOCK"
}

@test "Qt's warning of a loop is put on the binding, and a hitch on its function" {
  expect '[.findings[] | [.kind, .function, .line]]' \
    '[["binding-loop","binding for width",5],["hitch","pad",2]]' report "$CLOCK"
  expect '[.findings[].kind]' '["binding-loop","hitch"]' report "$CLOCK" --hide pad
}

@test "without Qt's warnings, a binding within itself is a finding" {
  sed '/text="file/c <range startTime="684000000" duration="1000000" eventIndex="2"/>' "$CLOCK" >nested.qtd
  expect '[.findings[] | select(.kind == "binding-loop") | .line]' '[5]' report nested.qtd
  sed '/text="file/d' "$CLOCK" >plain.qtd
  expect '[.findings[].kind]' '["hitch"]' report plain.qtd
}

@test "without Qt's warnings, bindings that set each other off are a finding" {
  sed -e '/<\/eventData>/i <event index="13"><type>Binding</type><filename>file:///app/Clock.qml</filename><line>6</line><column>1</column></event>' \
    -e '/text="file/c <range startTime="684000000" duration="1000000" eventIndex="13"/><range startTime="691000000" duration="3000000" eventIndex="13"/><range startTime="692000000" duration="1000000" eventIndex="2"/>' \
    "$CLOCK" >mutual.qtd
  expect '[.findings[] | select(.kind == "binding-loop") | .line]' '[5]' report mutual.qtd
}

@test "a call that runs an event loop does not make its idle time a slow frame" {
  sed -e '/<\/eventData>/i <event index="13"><type>SceneGraph</type><sgEventType>9</sgEventType></event>' \
    -e '/text="file/c <range startTime="170000000" duration="540000000" eventIndex="4"/><range startTime="695000000" eventIndex="13" timing1="1000"/>' \
    "$CLOCK" >dialog.qtd
  expect "$MS"'.surfaces[0].frames[-1].time_ns | ms' 20 report dialog.qtd --by frame
}

@test "a picture is cached once for each size" {
  sed '/text="file/c <range startTime="685000000" eventIndex="9" width="10" height="10"/><range startTime="686000000" eventIndex="10"/>' \
    "$CLOCK" >sizes.qtd
  expect '.tracks[] | select(.name == "Pixmap cache").highest' 20400 report sizes.qtd
}

@test "diff keeps apart the bindings of one name" {
  sed -e '/<\/eventData>/i <event index="13"><type>Javascript</type><filename>file:///app/Clock.qml</filename><line>20</line><column>1</column><details>expression for width</details></event>' \
    -e '/text="file/c <range startTime="691000000" duration="5000000" eventIndex="13"/>' "$CLOCK" >two.qtd
  expect '[.functions[] | select(.name == "expression for width")] | length' 2 diff two.qtd two.qtd
}

@test "frames are kept in our own file, of this release and of the first" {
  "$QUERN" convert "$CLOCK" --to quern -o clock.quern
  for file in clock.quern "$QUERN_SOURCE_DIR/tests/files/version-1-frames.quern"; do
    expect "$MS"'.surfaces[0].frames | map(.time_ns | ms)' '[24,16,16,108,16,20]' report "$file" --by frame
  done
  run -0 "$QUERN" convert "$CLOCK" --to pprof -o clock.pb
  [[ $output == *frames* ]]
}

@test "a trace that is cut short keeps what it has, and a damaged one names its line" {
  sed '/As qmlprofiler/,$d' "$CLOCK" >cut.qtd
  expect '[.events[0].total, (.warnings[0] | test("cut short"))]' '[20000000,true]' report cut.qtd
  sed 's/eventIndex="1"/eventIndex="77"/' "$CLOCK" >unknown.qtd
  refuses "line 21: a range is of event 77, which is not described" report unknown.qtd
  sed 's/duration="3000000"/duration="soon"/' "$CLOCK" >word.qtd
  refuses "duration is 'soon'" report word.qtd
}

@test "a frame or a budget that cannot be is refused" {
  refuses "there is no frame 7; the last is 6" report "$CLOCK" --frame 7
  refuses "there is no surface 2" report "$CLOCK" --frame 2:1
  refuses "takes a frame's number" report "$CLOCK" --frame last
  refuses "neither --from nor --until" report "$CLOCK" --frame 2 --from 1ms
  refuses "a time with its unit" report "$CLOCK" --budget 16
  refuses "holds no frames" report "$SHOP" --by frame
}
