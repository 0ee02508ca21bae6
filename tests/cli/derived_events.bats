#!/usr/bin/env bats
# Estimated cycles and miss rates.

load helpers

# chase: 1,000 + 10 * (1 + 200 + 50 + 20 + 2) + 100 * (1 + 100 + 10) = 14,830
# add:   9,000 + 10 * (1 + 0 + 0 + 5 + 0) + 100 * 1 = 9,160
write_profile() {
  cat >cachegrind.out <<'END'
desc: D1 cache:         32768 B, 64 B, 8-way associative
cmd: ./program
events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw Bc Bcm Bi Bim
fl=program.c
fn=chase
3 1000 1 1 400 200 100 100 50 10 100 20 10 2
fn=add
9 9000 1 1 500 0 0 0 0 0 890 5 0 0
summary: 10000 2 2 900 200 100 100 50 10 990 25 10 2
END
}

ranking() {
  "$QUERN" report "$@" --json | jq --compact-output '[.functions[] | .name, .self.CEst]'
}

@test "estimated cycles are in JSON, and rank, only when they are asked for" {
  write_profile
  assert_equal "$(ranking cachegrind.out)" '["add",null,"chase",null]' 'by default'
  assert_equal "$(ranking cachegrind.out --event CEst)" '["chase",14830,"add",9160]' 'on request'
  assert_equal "$("$QUERN" annotate cachegrind.out chase -e CEst --json | jq '.lines[0].self.CEst')" \
    14830 'of the line'
}

@test "estimated cycles take the events that there are" {
  printf 'events: Ir Bc Bcm Bi Bim\nfl=a.c\nfn=f\n1 100 9 3 2 1\n' >branches.out
  assert_equal "$(ranking branches.out -e CEst)" '["f",140]' 'of branches alone'
  printf 'events: Ir Dr\nfl=a.c\nfn=f\n1 100 9\n' >plain.out
  run -2 "$QUERN" report plain.out -e CEst
  assert_matches "$output" "no event is named 'CEst'"
}

@test "misses and their rates stand beside estimated cycles" {
  write_profile
  run -0 "$QUERN" report cachegrind.out --event CEst
  assert_matches "$output" '^Total: 23,990 estimated cycles'
  assert_matches "$output" '^D1 +250 +misses +25.00% +of 1,000 accesses +32 KiB, 8-way, 64 B/line'
  assert_matches "$output" '^LL +112 +misses +1.02% +of 11k accesses'
  assert_matches "$output" '^Branches +27 +mispredicted +2.70%'
  assert_matches "$output" '14,830 +61.8% +250 +50.0% +111 +7.4% +22 +20.0% .*chase'
  run -0 "$QUERN" annotate cachegrind.out chase --event CEst
  assert_matches "$output" '250 +50.0% +111 +7.4% +22 +20.0% +3$'
  run -2 "$QUERN" report cachegrind.out --event 'D1m%'
  assert_matches "$output" 'is a rate'
}

@test "the summary of a simulation ranks by estimated cycles, which the file does not store" {
  run -0 "$QUERN" count --cache --D1=16384,4,64 -o profile.quern -- true
  assert_matches "$output" '^quern: [0-9,]+ estimated cycles \(CEst\), [0-9,]+ instructions'
  assert_matches "$output" '^D1 .*16 KiB, 4-way'
  assert_matches "$output" 'quern view profile.quern'
  assert_equal "$("$QUERN" report --json | jq '.events | length')" 9 'recorded events'
}
