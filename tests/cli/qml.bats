#!/usr/bin/env bats
# quern qml, on Debian's Qt 5 and Qt 6 beside their qmlprofiler, and on a stand-in for a debug port.

load sample

DIALS=$PROGRAMS/dials.qml

setup_file() {
  export QT_QPA_PLATFORM=offscreen QT_QUICK_BACKEND=software QML_DISABLE_DISK_CACHE=1
  export XDG_RUNTIME_DIR=$BATS_FILE_TMPDIR QT_NO_GLIB=1
}

teardown() {
  [[ -z ${started-} ]] || { kill "$started" && wait "$started"; } || true
}

read_report() {
  "$QUERN" report profile.quern --json >report.json
}

line_of() {
  grep -n "// $1\$" "$DIALS" | cut -d: -f1
}

agrees_with_qmlprofiler() {
  local tools=/usr/lib/qt$1/bin
  bounded "$tools/qmlprofiler" -o peer.qtd "$tools/qml" "$DIALS" 2>peer.err
  "$QUERN" report peer.qtd --json >report.json
  support qml_traces against peer.qtd report.json
  assert_report "(.events[0].total == $(grep -oP 'totalTime="\K\d+' peer.qtd))"

  bounded "$QUERN" qml -q -o profile.quern -- "$tools/qml" "$DIALS" 2>program.err
  read_report
  support qml_traces against peer.qtd report.json
  assert_report '.warnings == [] and any(.functions[]; .name == "fib" and .calls == 150)'
  assert_report "any(.functions[]; .name == \"(binding loop)\" and .calls == $(grep -c 'Binding loop' program.err))"
  assert_report "[.findings[] | select(.kind != \"hitch\") | [.kind, .line]] | sort
    == [[\"binding-loop\", $(line_of loop)], [\"busy-binding\", $(line_of busy)]]"
  assert_report 'any(.surfaces[0].slowest[].cause; .function == "stall" and .time_ns > 148e6)'
  assert_report 'any(.tracks[]; .name == "Pixmap cache" and .highest == 2 * 3 * 4)'
  assert_matches "$("$QUERN" annotate profile.quern fib)" 'function fib\(n\)'
}

@test "Qt 5: calls are qmlprofiler's, and the planted faults are found" {
  agrees_with_qmlprofiler 5
}

@test "Qt 6: likewise" {
  agrees_with_qmlprofiler 6
}

@test "attaching records for a while, and leaves the program running" {
  /usr/lib/qt6/bin/qml -qmljsdebugger=port:23768,23868,host:127.0.0.1,block "$DIALS" -- endless 2>program.err 3>&- &
  started=$!
  until port=$(grep -oP 'connection on port \K\d+' program.err); do
    kill -0 "$started"
    sleep 0.05
  done
  bounded "$QUERN" qml -q -o profile.quern --attach "127.0.0.1:$port" --duration 2
  read_report
  assert_report '.warnings == [] and any(.functions[]; .name == "fib" and .calls % 15 == 0)'
  kill -0 "$started"
}

@test "a program that is killed keeps what it had sent, and its end is ours" {
  run -137 "$QUERN" qml -q -o profile.quern -- timeout --foreground -s KILL 2.5 /usr/lib/qt5/bin/qml "$DIALS" -- endless
  read_report
  assert_report 'any(.functions[]; .name == "fib") and (.warnings[0] | test("before the trace did"))'
}

@test "a program without QML debugging is told the flag, and our socket is private and removed" {
  # shellcheck disable=SC2016
  run -125 "$QUERN" qml -o profile.quern -- sh -c 'path=${0#*file:}; dirname "${path%%,*}" | tee folder | xargs stat -c %a'
  assert_equal "${lines[0]}" 700 "the folder's mode"
  assert_matches "$output" -DQT_QML_DEBUG
  [[ ! -e $(cat folder) && ! -e profile.quern ]]
}

@test "a script without an interpreter runs in the shell, and is given our argument" {
  echo "echo \$1 >argument" >script
  chmod +x script
  run -125 "$QUERN" qml -o profile.quern ./script
  assert_matches "$(cat argument)" ^-qmljsdebugger=file:
}

# attach_to SCENARIO STATUS
attach_to() {
  local port
  read -r port < <(support qml_traces serve "$1" 3>&-)
  run "-$2" bounded "$QUERN" qml -q -o profile.quern --attach "127.0.0.1:$port"
}

@test "events out of order are nested, and compiling that overlaps the engine has its own thread" {
  attach_to whole 0
  "$QUERN" report profile.quern --by thread --json >report.json
  assert_report '.warnings == [] and [.threads[].self.wall_ns] == [35, 30]'
  assert_report '[.functions[] | [.name, .calls, .self.wall_ns, .inclusive.wall_ns]]
    == [["compile größe.qml", 1, 30, 30], ["expression for x", 2, 20, 20], ["binding for x", 1, 15, 25]]'
}

@test "a connection that drops, or turns to nonsense, keeps what arrived" {
  for scenario in dropped damaged; do
    attach_to $scenario 0
    read_report
    assert_report ".events[0].total == 65 and (.warnings[0] | test(\"$scenario\"))"
  done
}

@test "a port that is no profiler's is refused with the reason" {
  attach_to web 125
  assert_matches "$output" "does not speak Qt's debugging protocol"
  attach_to debugger 125
  assert_matches "$output" services:CanvasFrameRate
  run -2 "$QUERN" qml --attach 3768
  assert_matches "$output" HOST:PORT
}
