#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated machine. any_processor.c says what it does.
/bin/busybox mkdir /busybox
/bin/busybox --install -s /busybox
/busybox/ln -sf /bin/busybox /bin/sh
export PATH=/opt/bin:/usr/bin:/bin:/busybox
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
cd /tmp || exit
failures=0

# check WHAT COMMAND...
check() {
  local what="$1"
  shift
  if "$@" >output 2>&1; then
    echo "ok: $what"
  else
    echo "FAILED: $what"
    cat output
    failures=$((failures + 1))
  fi
}

holds() {
  quern report run.quern --json | jq -e "def f(name): .functions[] | select(.name == name); $1" && return
  quern report run.quern --top 12
  return 1
}

has_path() {
  quern convert run.quern --to folded -e "$1" -o paths
  grep -E "$2" paths && return
  cat paths
  return 1
}

for program in plain bare; do
  for route in perf timer ptrace; do
    check "$program: sample by $route" quern sample -q -F 200 --route $route -o run.quern /opt/$program
    check "  whole stacks" has_path cpu_ns '^_start;.*;main;outer;inner;spin'
    check "  of a thread" has_path cpu_ns 'start_thread;.*worker;spin'
    check "  of a wait" has_path off_cpu_ns '^_start;.*;main;outer;rest;usleep'
    check "  its time" holds 'f("rest").inclusive.off_cpu_ns | . > 4e8 and . < 7e8'
  done
  check "$program: heap, through an exec" quern heap -q -o run.quern /opt/$program /opt/$program
  check "  its counts" holds 'f("inner").self | .allocations == 200 and .allocated_bytes == 200 * 24'
  check "  whole stacks" has_path allocations '^_start;.*;main;outer;inner 200$'
  check "  of a thread" has_path allocations 'start_thread;worker 2$'
done
check "the agent of frames" quern sample -q --frames -o run.quern /opt/plain
check "count" quern count -q -o run.quern /opt/plain
check "  four instructions a step" holds '(f("spin").self.Ir / 150e6 - 4 | fabs) < 1e-4 and any(.warnings[]; test("Callgrind"))'
check "an export" quern convert run.quern --to html -o run.html
echo "$failures failed"
poweroff -f
