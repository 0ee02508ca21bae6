#!/usr/bin/env bats
# quern scale. The classes are those that the programs were written to have.

load reading

build() {
  gcc -O1 -g "$QUERN_SOURCE_DIR/$1" -o program -lm
}

@test "each class is found, whatever fixed cost comes with it" {
  build tests/programs/growing.c
  expect '[.functions[] | select(.file | endswith("growing.c")) | {(.name): .class}] | add | to_entries
    | sort_by(.key) | map("\(.key) \(.value)") | join(", ")' \
    '"between unclear, cube n³, fixed constant, linear n, linear_after_much n, logarithmic log n, main constant, sorting n log n, square n², square_among_linear n², uneven unclear"' \
    scale --sizes 256,32,64,128 './program {n} cube'
  [[ $(jq --compact-output '[.functions[] | select(.name | test("^(linear|between|square|cube|fixed)$")).exponent]
    | sort' answer.json) == '[0,1,1.5,2,3]' ]]
}

@test "a power between two classes is not taken for a mixture of them" {
  build tests/programs/growing.c
  expect '[.functions[] | select(.name | test("^(between|square_among_linear)$")).class] | sort' '["n²","unclear"]' \
    scale --sizes 200,400,600,800 './program {n}'
}

# By the program's own formulas, n² equals all the rest at about n = 5,500.
@test "the function that will dominate is named while it is cheap" {
  build tests/programs/growing.c
  expect '.dominant | [.name, .from_size > 5000, .from_size < 6000]' '["square",true,true]' \
    scale -o sizes.quern --sizes 32,64,128,256 -- ./program '{n}'
  expect '.functions[] | select(.name == "square").calls' 4 report sizes.quern
}

@test "the two classic examples are exposed by small inputs, and their cures are not" {
  build examples/sorted_list_slow.c
  "$QUERN" scale --sizes 10,20,40,80 './program {n}' | grep '^link_sorted will dominate.*It grows as n²'
  build examples/unescape_slow.c
  "$QUERN" scale --sizes 500,1000,2000,4000 './program {n}' | grep 'called from unescape_slow.c:21 in unescape.*It grows as n²'
  for cure in sorted_list unescape; do
    build "examples/${cure}_fast.c"
    # shellcheck disable=SC2016 # the variable is jq's
    expect '.dominant.name as $name | .functions[] | select(.name == $name).exponent < 1.2' true \
      scale --sizes 500,1000,1500,2000 './program {n}'
  done
}

@test "a set-up is not counted, and the command's output is kept out" {
  expect '.total.class' '"n"' scale --sizes 20000,40000,80000 --setup 'yes | head -n {n} >lines' 'sed -n p lines'
}

@test "too few sizes, no {n} and a command that fails are refused" {
  refuses 'at least 3 different sizes' scale --sizes 1,2,2 'true {n}'
  refuses 'at least 3' scale 'true {n}'
  refuses "not '0'" scale --sizes 0,1,2 'true {n}'
  refuses "not 'ten'" scale --sizes 1,2,ten 'true {n}'
  refuses 'with {n}' scale --sizes 1,2,4 true
  refuses 'at n = 4, the command failed with status 1' scale --sizes 1,2,4 'test {n} -lt 3'
  [[ -z $(find . -name '*.quern') ]]
}
