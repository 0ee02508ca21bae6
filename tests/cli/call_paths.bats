#!/usr/bin/env bats
# Trees and folded stacks. tests/files/version-1-stacks.quern holds these self costs:
#
#                          Ir  Dr  calls
#   main                   10   1
#     load                 20   2      1
#       copy              100  10      4
#     save                 30   3      1
#       copy              220   0      2
#         flush            80  40      2
#     sort                 40   4      1   in libsort.so
#       compare           200  20     40
#     walk                150  15      7   recursive
#   merged calls
#     compare              50   5     10   from sort
#   worker                100   0          in thread 2
#                        1000 100

load reading

NOTES=$QUERN_SOURCE_DIR/tests/files/version-1-stacks.quern

# expect_tree EXPECTED ARGUMENT...: each node as its depth, name and cost.
expect_tree() {
  expect '[.tree[] | "\(.depth) \(.name) \(.inclusive.Ir)"] | join(", ")' "\"$1\"" report "${@:2}"
}

folded() {
  "$QUERN" convert --to folded -o - "$@"
}

@test "folded stacks are the recorded ones, by name" {
  run --separate-stderr -0 folded "$NOTES"
  [[ $stderr == *'drops: the event Dr'* && $stderr != *warning* ]]
  diff - <(echo "$output") <<'END'
[merged calls];compare 50
main 10
main;load 20
main;load;copy 100
main;save 30
main;save;copy 220
main;save;copy;flush 80
main;sort 40
main;sort;compare 200
main;walk 150
worker 100
END
}

@test "folded stacks follow the event, the threads and hiding" {
  [[ $(folded "$NOTES" --thread 2) == "worker 100" ]]
  [[ $(folded "$NOTES" --event Dr --hide libsort --hide copy | paste -sd ,) == \
    "[merged calls];compare 5,main 5,main;compare 20,main;load 12,main;save 3,main;save;flush 40,main;walk 15" ]]
}

@test "a converted file keeps its stacks, as they were chosen" {
  "$QUERN" convert "$NOTES" --event Dr --hide copy --to quern -o hidden.quern
  folded hidden.quern | grep -Fx 'main;save;flush 40'
  folded hidden.quern --event Ir | grep -Fx 'main;load 120'
}

@test "without stacks the estimate invents a path, says so, and still adds up" {
  "$QUERN" convert "$NOTES" --to callgrind -o notes.callgrind
  run --separate-stderr -0 folded notes.callgrind
  [[ $stderr == *"warning: the profile has no stacks"*"--stacks"* ]]
  # A quarter of copy's 400 is under load, so a quarter of flush's 80 is taken to be.
  grep -Fx 'main;load;copy;flush 20' <<<"$output"
  [[ $(awk '{ sum += $NF } END { print sum }' <<<"$output") == 1000 ]]

  expect_tree "0 flush 80, 1 copy 80, 2 save 60, 3 main 60, 2 load 20, 3 main 20" \
    notes.callgrind --tree --callers flush
  [[ $(jq -c '[.tree_is_exact, .tree[2].estimated[-1], .tree[2].calls]' answer.json) == '[false,"inclusive",null]' ]]
  expect_tree "0 flush 80, 1 copy 80, 2 save 80, 3 main 80" "$NOTES" --tree --callers flush
  [[ $(jq -c '[.tree_is_exact, .tree[2].estimated, .tree[2].calls]' answer.json) == '[true,[],2]' ]]
}

@test "a file from before stacks gives the estimate, in each event" {
  local old=$QUERN_SOURCE_DIR/tests/files/version-1.quern
  expect '.tree_is_exact' false report "$old" --tree
  [[ $(folded "$old" | awk '{ sum += $NF } END { print sum }') == "$(jq '.events[0].total' answer.json)" ]]
}

@test "the top-down tree shows what it leaves out" {
  run --separate-stderr -0 "$QUERN" report --tree "$NOTES" --threshold 13
  [[ -z $stderr ]]
  diff - <(tail -n +5 <<<"$output") <<'END'
   Inclusive        Self  Calls  Function, over its callees  Where
1,000 100.0%                     all
  850  85.0%   10   1.0%      0  ├ main                      notes.c:10
  330  33.0%   30   3.0%      1  │ ├ save                    notes.c:40
  300  30.0%  220  22.0%      2  │ │ └ copy (+1)             notes.c:30
  240  24.0%   40   4.0%      1  │ ├ sort                    libsort.so
  200  20.0%  200  20.0%     40  │ │ └ compare               notes.c:70
  150  15.0%  150  15.0%      7  │ ├ walk ↻                  notes.c:80
  120  12.0%                     │ └ 1 more
  150  15.0%                     └ 2 more

These paths are exact: they come from recorded stacks.
5.0% of the total is in [merged calls], whose whole paths were not recorded.
↻ marks where recursion is folded.
(+N) and "N more" count the smaller callees; --threshold or --all shows them.
END
}

@test "bottom-up, each function divides its self cost among its callers" {
  expect_tree "0 all 1000, 1 copy 320, 2 save 220, 3 main 220, 2 1 more 100, 1 compare 250, 2 2 more 250, 1 7 more 430" \
    "$NOTES" --bottom-up --top 4
  expect '[.tree[] | select(.kind == "merged") | [.inclusive, .parent]]' '[[{"Ir":50,"Dr":5},6]]' \
    report "$NOTES" --bottom-up
}

@test "a tree from a function joins its paths, and says what lies elsewhere" {
  expect_tree "0 copy 400, 1 flush 80" "$NOTES" --tree --callees copy
  [[ $(jq -c '.tree[0] | [.calls, .self.Ir]' answer.json) == '[6,320]' ]]
  expect_tree "0 s* 570, 1 copy 300, 2 flush 80, 1 compare 200" "$NOTES" --tree --callees 's*'
  run -0 "$QUERN" report "$NOTES" --tree --callees sort
  [[ $output == *"Another 5.0% of the total ran under sort"* ]]
}

@test "JSON is complete in every event, whichever ranks it" {
  expect '[([.tree[].self.Ir] | add), ([.tree[].self.Dr] | add), .tree[-1].name]' '[1000,100,"worker"]' \
    report "$NOTES" --tree --event Dr
}

@test "a deep tree fits a narrow terminal" {
  for ((i = 0; i < 50; i++)); do
    printf 'fn=f%d\n1 1\ncfn=f%d\ncalls=1 1\n1 %d\n' $i $((i + 1)) $((50 - i))
  done | cat <(echo 'events: Ir') - <(printf 'fn=f50\n1 1\n') >deep.callgrind
  COLUMNS=72 run --separate-stderr -0 "$QUERN" report --tree deep.callgrind
  [[ $output == *" 51: f50"* && $(wc -L <<<"$output") -le 72 ]]
}

@test "options that make no sense for a tree are refused" {
  refuses "none of --by" report "$NOTES" --tree --by line
  refuses "--callees makes a tree top-down" report "$NOTES" --bottom-up --callees main
  refuses "no function named 'flash'" report "$NOTES" --tree --callers flash
}

@test "inlined code has no frames, so a tree from it is an estimate or leaves it out" {
  cat >inlined.c <<'END'
volatile int sink;
__attribute__((noipa)) void leaf(void) { sink++; }
static inline __attribute__((always_inline)) void only(void) { leaf(); sink++; }
static inline __attribute__((always_inline)) void both(void) { leaf(); sink++; }
void (*volatile pointer)(void) = both;
int main(void) { only(); both(); pointer(); return 0; }
END
  gcc -O1 -g inlined.c -o inlined
  "$QUERN" count -q --stacks -o run.quern ./inlined
  local facts='[.tree_is_exact, [.tree[] | .name, .calls], .warnings[-1][:24]]'
  expect "$facts" '[false,["only",null,"leaf",null],"only was inlined, and st"]' \
    report run.quern --tree --callees only
  expect "$facts" '[true,["both",1,"leaf",1],"the tree leaves out the "]' \
    report run.quern --tree --callees both
}
