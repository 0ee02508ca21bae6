# shellcheck shell=bash
# For the tests of `quern valgrind`. Plain `valgrind` and its scripts are the real ones.

LINKS=$(dirname "$QUERN")/../libexec/quern/valgrind
unset VALGRIND_OPTS

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ulimit -c 0
  export HOME=$BATS_TEST_TMPDIR/home
  build_once valgrind_user
}

stand_in() {
  bounded "$LINKS/valgrind" "$@"
}

# callgrind SCENARIO OPTION...: writes files named like "out".
callgrind() {
  stand_in -q --tool=callgrind --callgrind-out-file=out "${@:2}" ./valgrind_user "$1"
}

# both SCENARIO OPTION...: the same, and real Callgrind writes files named like "real".
both() {
  valgrind -q --tool=callgrind --callgrind-out-file=real "${@:2}" ./valgrind_user "$1" \
    >real-output 2>&1
  callgrind "$@"
}

# figures FILE FUNCTION [OPTION...]: its row in callgrind_annotate, or with $ANNOTATE in that.
figures() {
  "${ANNOTATE:-callgrind_annotate}" --threshold="${THRESHOLD:-100}" --auto=no --show-percs=no \
    "${@:3}" "$1" | sed -En "/:$2( \[.*)?\$/ { s/ +[^ ]*:$2.*//; s/,//g; s/^ +//; s/ +/ /g; p }"
}

# assert_alike SUFFIX FUNCTION [OPTION...]: in the files "real" and "out" with that suffix.
assert_alike() {
  local expected
  expected=$(figures "real$1" "${@:2}")
  [[ $expected ]] || fail "Valgrind has no $2 in real$1"
  assert_equal "$(figures "out$1" "${@:2}")" "$expected" "$2 in out$1"
}

assert_same_file_names() {
  assert_equal "$(echo out*)" "$(printf '%s\n' real real[.-][0-9]* | grep -v '\*' | sed s/real/out/ | xargs)" files
}

# header FILE KEY
header() {
  sed -n "s/^$2: *//p" "$1"
}
