# shellcheck shell=bash
# For the tests of the commands that read a profile. Each works in a folder of its own.

bats_require_minimum_version 1.5.0

# shellcheck disable=SC2034 # the tests use it
SHOP=$QUERN_SOURCE_DIR/tests/cli/profiles/shop.callgrind

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset COLUMNS NO_COLOR
  export LC_ALL=C.UTF-8 TERM=xterm
}

# expect FILTER EXPECTED ARGUMENT...: what jq's filter makes of quern's JSON.
expect() {
  local actual
  "$QUERN" "$3" --json "${@:4}" >answer.json
  actual=$(jq --compact-output "$1" answer.json)
  [[ $actual == "$2" ]] || {
    printf 'expected %s\n but got %s\n' "$2" "$actual" >&2
    return 1
  }
}

# refuses TEXT ARGUMENT...: quern exits with 2 and says the text, on standard error alone.
refuses() {
  run --separate-stderr -2 "$QUERN" "${@:2}"
  # shellcheck disable=SC2154 # bats sets both
  [[ -z $output && $stderr == *"$1"* ]]
}

# on_terminal ARGUMENT...: runs quern with a terminal for its output.
on_terminal() {
  script --quiet --return --command "$(printf '%q ' "$QUERN" "$@")" /dev/null </dev/null
}
