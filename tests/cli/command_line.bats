#!/usr/bin/env bats
# What all the reading commands share: help, errors, the default file, and safe output.
# shellcheck disable=SC2154 # bats sets $stderr

load reading

widest_line() {
  wc --max-line-length <<<"$output"
}

@test "the version, and help that fits 80 columns" {
  run -0 "$QUERN" --version
  [[ $output =~ ^quern\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
  local command
  for command in report annotate convert diff; do
    run -0 "$QUERN" --help
    [[ $output == *"  $command "* ]]
    run -0 "$QUERN" "$command" --help
    [[ $output == "Usage: quern $command"*--source-dir*Examples:* ]]
    (($(widest_line) <= 80))
  done
}

@test "wrong use exits with 2 and shows the way out" {
  refuses 'Usage:'
  refuses "did you mean 'report'?" reprot
  refuses "did you mean '--json'?" report --jsno
  refuses "not 'lien'" report "$SHOP" --by lien
  refuses "not '-1'" report "$SHOP" --top=-1
  refuses "not 'nan'" report "$SHOP" --threshold nan
  refuses 'the profile has Ir, Dr' report "$SHOP" --event cycles
  refuses 'one operand too many' control 1 dump label extra
  refuses 'absent.quern' report absent.quern
  refuses 'no such folder' report "$SHOP" --source-dir absent
  refuses 'quern count' report
  refuses '--to' convert "$SHOP" -o x
  refuses 'callgrind' convert "$SHOP" --to pdf -o x
}

@test "without a file the newest is read, and named" {
  printf '%s\n' 'events: Ir' fn=old '1 1' >old.out
  "$QUERN" convert old.out --to quern -o z.quern
  touch -d yesterday z.quern
  "$QUERN" convert "$SHOP" --to quern -o a.quern
  mkdir folder.quern
  run --separate-stderr -0 "$QUERN" annotate compare --json
  [[ $stderr == *a.quern* && $(jq '.events[0].total' <<<"$output") == 1000 ]]
}

@test "convert keeps the figures, and can choose the first event and take in the source" {
  mkdir src
  printf '%s\n' one two three >src/cart.cc
  "$QUERN" convert "$SHOP" --to quern --source-dir src --event Dr -o shop.quern
  rm -r src
  expect '.events | map([.name, .total])' '[["Dr",129],["Ir",1000]]' report shop.quern
  expect '.lines[0] | [.text, .self]' '["two",{"Dr":30,"Ir":100}]' annotate shop.quern add
  "$QUERN" convert -o hidden.out --hide libc --to callgrind "$SHOP"
  callgrind_annotate --auto=no hidden.out | grep -E '^ *250 .*Cart::add'
}

@test "a full disk under standard output is an error" {
  local command
  for command in 'report' 'report --json' 'convert --to callgrind -o -'; do
    run -2 bash -c "\"\$QUERN\" $command '$SHOP' >/dev/full"
    [[ $output == *'No space left'* && ${#lines[@]} == 1 ]]
  done
}

@test "tables fit the terminal, wide characters included" {
  printf '%s\n' 'events: Ir' "fl=$(printf 'folder/%.0s' {1..20})file.c" \
    "fn=$(printf '関数%.0s' {1..60})" '1 123456789012345' cfn=short 'calls=1234567 1' '1 5' \
    fn=short '1 5' >wide.out
  local columns arguments
  for columns in 30 50 80 140; do
    for arguments in report 'report --by line' 'report --by file' 'report --callers short'; do
      # shellcheck disable=SC2086 # several words
      run -0 env COLUMNS=$columns "$QUERN" $arguments wide.out
      (($(widest_line) <= columns))
      [[ $output == *100.0%* || $output == *0.0%* ]]
    done
  done
  run -0 "$QUERN" report wide.out
  [[ $output == *"$(printf '関数%.0s' {1..60})"* ]]
}

@test "control characters and invalid UTF-8 never reach the output" {
  printf 'events: Ir\nfl=bad.c\nfn=a\033[2Jb\xff\xc2\x9b</script>\n1 5\n' >bad.out
  printf 'x\033]0;title\007\0y\n' >bad.c
  run -0 "$QUERN" annotate bad.out 'a*'
  [[ $output == *'a\x1b[2Jb\xff\xc2\x9b'*'x\x1b]0;title\x07'* && $output != *$'\033'* ]]
  refuses 'c\x1b' annotate bad.out $'c\033'
  expect '.functions[0].full_name | explode[:8]' '[97,27,91,50,74,98,65533,155]' report bad.out
  run -1 grep -aP '[^ -~]|</script>' answer.json
}

@test "colour is for terminals, unless NO_COLOR is set" {
  run -0 on_terminal report "$SHOP"
  [[ $output == *$'\033['* ]]
  NO_COLOR=1 run -0 on_terminal report "$SHOP"
  [[ $output == *compare* && $output != *$'\033'* ]]
  run -0 "$QUERN" report "$SHOP"
  [[ $output != *$'\033'* ]]
}

@test "a terminal gets twenty rows and the sum of the rest; a pipe gets all" {
  { echo 'events: Ir' && printf 'fn=f%s\n1 1\n' {10..59}; } >many.out
  run -0 on_terminal report many.out
  [[ $output == *f29*'30 more rows with 60.0%'* && $output != *f30* ]]
  run -0 "$QUERN" report many.out
  [[ $output == *f59* ]]
}

@test "progress shows on a terminal while input is slow, and is erased" {
  mkfifo slow
  { sleep 2 && cat "$SHOP"; } >slow 3>&- &
  NO_COLOR=1 run -0 on_terminal report slow
  [[ $output == *'Reading slow'*$'  \r'*Total* ]]
}
