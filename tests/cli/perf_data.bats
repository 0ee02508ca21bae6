#!/usr/bin/env bats
# perf.data files of our own making, whose story support/perf_files.py tells, and public ones.

load reading

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  /usr/bin/python3 -B "$BATS_TEST_DIRNAME/support/perf_files.py"
}

TOTALS='[.events[] | "\(.name) \(.total)"] | join(", ")'

# costs self|inclusive EVENT: a filter for each function's object, or else its name, and its cost.
costs() {
  echo "[.functions[] | select(.$1[\"$2\"] > 0)
    | \"\(if .object > \"\" then .object else .name end | sub(\".*/\"; \"\")) \(.$1[\"$2\"])\"] | sort | join(\", \")"
}

# holds FILE FILTER TEXT
holds() {
  expect "$2" "\"$3\"" report "$BATS_FILE_TMPDIR/$1.data"
}

warns() {
  expect "any(.warnings[]; contains(\"$2\"))" true report "$BATS_FILE_TMPDIR/$1.data"
}

@test "every form, byte order and version tells the same story" {
  local file
  for file in "$BATS_FILE_TMPDIR"/story-*.data; do
    echo "$file"
    expect "[($TOTALS), ($(costs self cycles:u)), ($(costs self page-faults))]" \
      '["samples 6, cycles:u 6237, page-faults 4","[kernel.kallsyms] 7, app 1000, liba.so 30, libb.so 200, tool 5000","libb.so 4"]' \
      report "$file"
  done
}

@test "either form reads from a pipe, and compressed" {
  local form
  for form in plain pipe; do
    gzip <"$BATS_FILE_TMPDIR/story-$form.data" |
      expect "$TOTALS" '"samples 6, cycles:u 6237, page-faults 4"' report -
  done
}

@test "what was lost, throttled, skipped or never finished is said" {
  warns story-plain "5 samples were lost"
  warns story-plain "throttle"
  warns story-hardware-trace "hardware trace"
  warns story-killed "cut short"
  warns strangers "1 sample was skipped"
  warns stack-copy-s390x "1 stack was not unwound"
}

@test "a group's members get what they gained since the leader's last sample" {
  holds group "$TOTALS" "samples 5, cycles:u 180, page-faults 4"
  holds group "$(costs self cycles:u)" "app 150, liba.so 30"
}

@test "a sample without a period has its event's, and events keep their order" {
  holds fixed-period "$TOTALS" "samples 3, cycles:u 22, page-faults 11"
}

@test "a pipe that sends names before events is named as perf script does" {
  holds names-first "$TOTALS" "samples 2, branches:HG 1, sched:wakeup 20"
}

@test "off-CPU time goes to the sleeper's stack" {
  holds off-cpu "$(costs inclusive offcpu-time)" "app 9000, liba.so 9000"
  holds off-cpu '.events[1].unit' ns
}

@test "mappings without times keep their place among the samples" {
  holds untimed-mappings "$(costs self cycles:u)" "liba.so 1, libb.so 20"
}

@test "the processor's record of calls stands in for frame pointers" {
  holds recorded-calls "$(costs inclusive cycles:u)" "app 6, liba.so 6, libb.so 6"
}

@test "deferred user frames join the samples that carry their cookie" {
  holds deferred "$(costs inclusive cycles:u)" "[kernel.kallsyms] 4321, app 320, liba.so 320"
}

@test "a precise sample is not called by the kernel that its interrupt found" {
  holds precise "$(costs inclusive cycles:u)" "app 5, liba.so 5"
}

@test "modules and the kernel's generated code have rows of their own" {
  holds modules "$(costs self cycles:u)" "[kernel.kallsyms] 20, disk.ko 1"
  holds modules '.functions[] | select(.self["cycles:u"] == 20).name' bpf_prog_1
}

@test "a guest's samples and those in no mapping are kept" {
  holds strangers "$(costs self cycles:u)" "(guest kernel) 2, (unknown) 30"
}

@test "a damaged file is refused with the byte and the cause" {
  cd "$BATS_FILE_TMPDIR"
  # The header has 104 bytes, and each of the three events 152.
  refuses "small-record.data: byte 560: a record is smaller than its header" report small-record.data
  refuses "byte 560: a sample is too short" report short-sample.data
  refuses "byte 560: a sample's period overflows" report huge-period.data
  refuses "byte 560: a compressed record is damaged" report bad-packing.data
  refuses "only the totals of \`perf stat record\`" report totals.data
}

@test "the program is blamed for a lack of samples only if the file is whole" {
  PYTHONPATH=$BATS_TEST_DIRNAME/support /usr/bin/python3 -B -c 'from perf_writer import Writer
open("whole.data", "wb").write(Writer().pipe([]))'
  expect '.warnings | map(test("holds no samples"))' '[true]' report whole.data
  head -c -5 whole.data >cut.data
  expect '.warnings | map(test("cut short"))' '[true]' report cut.data
}

@test "compressed records that are a bomb are refused before they are unpacked" {
  # Each block of the zstd frame is 128 KiB of one byte, which pass for records of no known kind.
  PYTHONPATH=$BATS_TEST_DIRNAME/support /usr/bin/python3 -B -c 'from perf_writer import *
out, blocks = Writer(), ((128 << 13 | 2).to_bytes(3, "little") + b"w") * 1024
records = [out.record(COMPRESSED, part) for part in (bytes.fromhex("28b52ffd0038"), *[blocks] * 600)]
open("file.data", "wb").write(out.file(records))
open("pipe.data", "wb").write(out.pipe(records))'
  refuses "at the rate at which it unpacks" report file.data
  refuses "at the rate at which it unpacks" report pipe.data
}

@test "public files have the events that perf script prints, and no dummy" {
  local folder=${QUERN_PUBLIC_FILES-}/perf-data
  [[ -d $folder ]] || skip "the public files are absent"
  expect "$TOTALS" '"samples 1768, cycles 291177942"' report "$folder/quipper-callgraph-3.8.data"
  expect "$TOTALS" '"samples 7, cpu_core/cycles:ppp/ 7048948"' \
    report "$folder/quipper-hybrid_topology.data"
  expect "$TOTALS" '"samples 7, cycles 3051275"' \
    report "$folder/quipper-piped.no_attr_ids-4.14.data"
}
