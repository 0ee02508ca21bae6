#!/usr/bin/env bats
# Reading folded stacks.

load reading

COSTS='[.functions[] | "\(.name) \(.self.samples) \(.inclusive.samples)"] | sort | join(", ")'

@test "costs add up, recursion counts once, and there are no call counts" {
  printf '%s\n' 'main;walk;walk;visit 5' 'main;walk 2' 'main 1' 'main;walk;walk;visit 10' >stacks
  expect "$COSTS" '"main 1 18, visit 15 15, walk 2 17"' report stacks
  expect '[(.events[] | .name, .unit, .total), ([.functions[].calls] | unique), .warnings]' \
    '["samples","samples",18,[null],[]]' report stacks
  run -0 "$QUERN" report stacks --callees walk
  [[ $output == *"yes  walk"* && $output != *Calls* ]]
  run -0 "$QUERN" annotate stacks walk
  [[ $output == *"walk (recursive)"* && $output == *"the profile holds no source lines"* ]]
  [[ $output != *" -g "* ]]
}

@test "fractions are exact, however late they come" {
  printf '%s\n' 'a;b 2' 'a;c 0.1' 'a;c .2' 'a 1.25e-1' 'a;b 1e+03' >stacks
  expect "$COSTS" '"a 0.125 1002.425, b 1002 1002, c 0.3 0.3"' report stacks
  [[ $("$QUERN" convert stacks --to folded -o -) == $'a 0.125\na;b 1002.000\na;c 0.300' ]]
}

@test "the last of two columns is the profile" {
  printf '%s\n' 'a;b 10 3' 'a;stage 2 0 4' 'a;gone 9 0' >stacks
  expect "$COSTS" '"a 0 7, b 3 3, stage 2 4 4"' report stacks
}

@test "names keep their spaces and digits" {
  printf '%s\n' 'run (app.py:12);stage 2 5' 'Thread 1;_ZN5Index3addEi 3' '42;7 1' >stacks
  expect '[.functions[].name] | sort' \
    '["42","7","Index::add","Thread 1","run (app.py:12)","stage 2"]' report stacks
}

@test "a name that could be an address does not make it the output of perf script" {
  printf '%s\n' 'add (a.py:3) 15' 'main (a.py:9);face (a.py:5) 4' >stacks
  expect '.events | map([.name, .total])' '[["samples",19]]' report stacks
}

@test "marked frames are inlined or in the kernel, and are written back as they came" {
  printf '%s\n' 'main_[j];get_[i] 2' 'main_[j];get_[i];sys_read_[k] 3' >stacks
  expect "$COSTS" '"main_[j] 2 5, sys_read_[k] 3 3"' report stacks
  expect '[.tree[] | "\(.name) \(.inlined) \(.self.samples)"]' \
    '["all false 0","main_[j] false 0","get true 2","sys_read_[k] false 3"]' report stacks --tree
  expect '.functions[0].object' '"[kernel]"' report stacks
  "$QUERN" convert stacks --to folded -o - | diff - stacks
}

@test "comments are skipped, and lines with no count with a warning" {
  printf '%s\n' '# made by 1' 'a;b 2' 'a;c' '' 'a;d 3' >stacks
  expect '[.events[0].total, (.warnings | length)]' '[5,1]' report stacks
  grep -q 'line 3: no count' answer.json
}

@test "one line with a count is enough among stacks without" {
  printf '%s\n' 'a;b' 'a;c' 'a;d' 'a;e' 'a;f 2' 'a;g' >stacks
  expect '[.events[0].total, (.warnings | length)]' '[2,1]' report stacks
}

@test "stacks may start as another format does" {
  printf 'events::poll;read 7\n' >stacks
  expect "$COSTS" '"events::poll 0 7, read 7 7"' report stacks
  printf '# ========\n# captured on: Monday\n#\nmain;read 7\n' >stacks
  expect "$COSTS" '"main 0 7, read 7 7"' report stacks
  { printf '<module>' && printf ';walk%.0s' {1..30000} && echo ' 3'; } >stacks
  expect "$COSTS" '"<module> 0 3, walk 3 3"' report stacks
}

@test "zeroes are damage, or at the end a cut" {
  printf 'a;b 2\na;\0\0 3\na;c 1\n' >stacks
  refuses 'stacks: line 2: the line holds a NUL byte' report stacks
  printf 'a;b 2\n\0\0\0' >stacks
  expect '[.events[0].total, (.warnings | map(test("cut short")))]' '[2,[true]]' report stacks
}

@test "a file as Windows saves it reads like a clean one" {
  printf 'a;é 2\r\n\r\na 3' >plain
  { printf '\xff\xfe' && iconv -t UTF-16LE plain; } >wide
  { printf '\xef\xbb\xbf' && cat plain; } >marked
  for file in plain wide marked; do
    expect "[($COSTS), .warnings]" '["a 3 5, é 2 2",[]]' report "$file"
  done
}

@test "a file that is cut short gives what it holds" {
  printf 'a;b 2\na;lo' >stacks
  expect '.events[0].total' 2 report stacks
  grep -q 'cut short' answer.json
}

@test "other text is not taken for stacks" {
  for text in 'Dear all,\nthe meeting is at 10\nin the usual room.\n' 'width = 80\nheight = 24\n' \
    '1 2 3\n4 5 6\n' 'Apples: 3\nPears: 4\n' 'int main() {\n  return 0;\n}\n' 'a;b;c\n1;2;3\n' \
    'Job 12 failed: no space\nJob 13 failed: no space\n'; do
    printf '%b' "$text" >notes
    refuses "not a profile in a known format" report notes
  done
}

@test "a total past 64 bits is refused, with its line" {
  printf '%s\n' 'a;b 9223372036854775807' 'a;c 1' >stacks
  refuses "stacks: line 2: the total cost in samples overflows" report stacks
}
