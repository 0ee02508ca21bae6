#!/usr/bin/env bats
# Exports, as the programs that are cheap to install read them. `./dev compat viewers` has the rest.
load reading

setup_file() {
  cd "$BATS_FILE_TMPDIR" && python3 -B "$BATS_TEST_DIRNAME/support/pprof_files.py"
}

# export_as FORMAT FILE OPTION...: writes one of pprof_files.py's to "out", and its remarks to "said".
export_as() {
  "$QUERN" convert "$BATS_FILE_TMPDIR/$2" --to "$1" -o out "${@:3}" 2>said
}

figures() {
  "$QUERN" report --json "$@" | jq -cS '[(.lines // .functions)[] |
    select(any(.self[]; . != 0)) | [.name, .file, .line, .self]] | sort'
}

@test "pprof keeps stacks, lines, inlined calls and labels, and then says nothing" {
  export_as pprof shop.pb
  [[ ! -s said ]]
  gzip --test <out
  local choice
  for choice in --by=function --by=line --by=inline --by=thread; do
    diff <("$QUERN" report "$BATS_FILE_TMPDIR/shop.pb" "$choice" | tail -n +2) \
      <("$QUERN" report out "$choice" | tail -n +2)
  done
  [[ $("$QUERN" convert out --to folded -o - 2>/dev/null) == *$'main;pay;add;round 5\nmain;pay;pay 3' ]]
}

@test "pprof from a graph keeps each function's self costs, and says that paths are estimates" {
  "$QUERN" convert "$SHOP" --to pprof -o out 2>said
  grep -q 'drops: call counts' said
  [[ $(figures "$SHOP" | jq -c '[.[] | del(.[2])]') == "$(figures out | jq -c '[.[] | del(.[2])]')" ]]
  expect '.warnings | any(contains("estimated"))' true report out
}

@test "pprof from counted stacks keeps both the paths and the lines" {
  echo 'volatile int sum;
void add(int n) { while (n--)
  sum += n; }
void often(void) { add(900); }
int main(void) { often(); add(100); }' >add.c
  cc -g add.c -o add
  "$QUERN" count -q --stacks -o add.quern -- ./add
  "$QUERN" convert add.quern --to pprof -o out
  paths() {
    "$QUERN" convert "$1" --to folded -o - | grep ';main;'
  }
  diff <(paths add.quern) <(paths out)
  lines() {
    "$QUERN" annotate "$1" add --json | jq -c '[.lines[] | select(.self.Ir > 0) | [.line, .self]]'
  }
  [[ $(lines out) == "$(lines add.quern)" && $(lines out) == '[[2,'*'[3,'* ]]
}

@test "--event comes first, and what is dropped is named" {
  export_as csv shop.pb --event cpu
  [[ $(head -n 1 out) == *'calls,"cpu self","cpu inclusive","samples self"'* ]]
  [[ $(<said) == 'quern: the CSV export drops: callers; stacks; labels; costs by line; inlined functions' ]]
  export_as svg shop.pb --event cpu
  grep -q 'drops: the event samples' said
  echo 'a;b 1.5' >fractions
  run -0 "$QUERN" convert fractions --to pprof -o out
  [[ $output == *'samples is written times 10^1' ]]
  expect '.events[0].total' 1.5 report out
  run -0 "$QUERN" convert fractions --to folded -o out
  [[ -z $output ]]
}

@test "an export with no cost in it says so" {
  printf '%s\n' 'events: Ir Dr' 'fn=main' '1 0 5' >idle
  run -0 "$QUERN" convert idle --to folded -o out
  [[ $output == *'is empty, since no cost is in Ir'* ]]
  run -0 "$QUERN" convert idle --to folded -o out --event Dr
  [[ $output != *empty* ]]
}

@test "a graph with more paths than are written keeps each function's self cost" {
  python3 - >ladder <<'END'
def inclusive(level):
    return 2 * (20 - level)
print("events: Ir")
for level in range(20):
    for side in "ab":
        print(f"fn={side}{level}\n1 2")
        for callee in ("ab" if level < 19 else ""):
            print(f"cfn={callee}{level + 1}\ncalls=1 1\n1 {inclusive(level + 1) // 2}")
END
  sed -Ei 's/^1 [0-9]+$/&000003/' ladder
  local format
  for format in folded pprof chrome; do
    "$QUERN" convert ladder --to "$format" -o out
    expect '[.functions[].self[]] | [length, unique]' '[40,[2000003]]' report out
  done
}

@test "estimated paths name the function that a recursion makes too small" {
  cat >rounds.c <<'END'
void run(int depth);
void between(int depth) { run(depth); }
void run(int depth) {
  if (depth)
    between(depth - 1);
  for (volatile int i = 0; !depth && i < 20000000; i++);
}
int main(void) { run(1); }
END
  cc rounds.c -o rounds
  "$QUERN" count -q -o rounds.quern -- ./rounds
  local said='between has about 0% of the total on them, and 100% in the flat profile'
  run -0 "$QUERN" convert rounds.quern --to pprof -o out
  [[ $output == *"$said"* ]]
  expect ".warnings | any(endswith(\"$said\"))" true report rounds.quern --tree
  run -0 "$QUERN" convert "$SHOP" --to pprof -o out
  [[ $output != *'too small'* ]]
}

@test "no name in a CSV is a formula, and figures stay numbers" {
  printf '%s\n' '=1+1;+x;-y;@z;a,"b" -2' $'\t=w 5' >stacks
  "$QUERN" convert stacks --to csv -o out
  python3 - <<'END'
import csv
rows = {row["name"]: row["samples self"] for row in csv.DictReader(open("out", newline=""))}
assert rows.pop('a,"b"') == "-2" and len(rows) == 5 and all(n[0] == "'" for n in rows), rows
END
}

@test "no text export has a character that commands a terminal" {
  local name=$'a\e[2J\xc2\x9b2J\xe2\x80\xaeb' format
  echo "main;$name 1" >stacks
  for format in cachegrind folded chrome svg dot csv callgrind; do
    "$QUERN" convert stacks --to "$format" -o out
    run -1 grep -aP '\x1b|\x{9b}|\x{202e}' out
  done
  [[ $("$QUERN" report out --json | jq -r '.functions[0].name') == "$name" ]]
}

@test "a trace keeps a process without an id apart from the others" {
  echo '[{"ph":"X","name":"a","pid":0,"ts":0,"dur":1},{"ph":"X","name":"b","pid":1,"ts":0,"dur":1}]' >trace
  "$QUERN" convert trace --to chrome -o out
  [[ $(jq '[.traceEvents[].pid] | unique | length' out) == 2 ]]
}

@test "a flame graph is XML with names as text, and widths that follow costs" {
  export_as svg odd.pb
  python3 - <<'END'
from xml.etree import ElementTree
boxes = {box.findtext("{*}text"): box for box in ElementTree.parse("out").iterfind("*/{*}svg")}
width = {name: round(float(box.get("width")[:-1]) * 13 / 100, 3) for name, box in boxes.items()}
assert (width["main"], width["0x1234"], width['<b & "c"\\n']) == (13, 4, 2), width
assert "ms (44.44%)" in boxes["0x1234"].findtext("{*}title")
END
}

@test "Graphviz draws names as they are" {
  export_as dot odd.pb
  run -0 --separate-stderr dot -Tsvg out
  [[ -z $stderr && $output == *'>&lt;b &amp; &quot;c&quot;\n<'* ]]
  [[ $(grep -c 'class="edge"' <<<"$output") == 4 ]]
}

@test "Valgrind's scripts read exports of stacks, whatever their names" {
  export_as callgrind shop.pb --event cpu
  grep -q 'each call site says 1' said
  run -0 --separate-stderr callgrind_annotate --inclusive=yes --show=cpu out
  [[ -z $stderr && $output =~ 1,000\ [^$'\n']*shop.c:main && $output =~ 800\ [^$'\n']*shop.c:pay ]]
  export_as callgrind odd.pb
  run -0 --separate-stderr callgrind_annotate --show=cpu_time --threshold=100 out
  [[ -z $stderr && $output =~ 7\ [^$'\n']*=SUM ]]
  export_as cachegrind odd.pb
  run -0 --separate-stderr cg_annotate --show=cpu_time out
  [[ -z $stderr && $output =~ -2\ [^$'\n']*\(1\)\ x\;y ]]
}

@test "callgrind_annotate shows the source of contexts without a complaint" {
  echo 'int main(void) { for (volatile int i = 0; i < 100000; i++); }' >spin.c
  cc -g spin.c -o spin
  "$QUERN" valgrind -q --tool=callgrind --separate-callers=2 --callgrind-out-file=out ./spin
  run -0 --separate-stderr callgrind_annotate out
  [[ -z $stderr && $output == *'int main(void)'* ]]
}
