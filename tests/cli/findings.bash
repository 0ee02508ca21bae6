# shellcheck shell=bash
# For the tests of findings, after helpers.bash. The assertions read the report.json of the last count.

# shellcheck disable=SC2034 # The tests read it.
EXAMPLES=$QUERN_SOURCE_DIR/examples

findings_text() {
  jq --raw-output '.findings[].text' report.json
}

# assert_finding KIND FILE TEXT FUNCTION: the only finding is on the line of FILE that holds TEXT.
assert_finding() {
  local line
  line=$(grep -nF -- "$3" "$2" | cut -d: -f1)
  assert_equal "$(jq --raw-output '.findings[] | "\(.kind) \(.file | split("/")[-1]):\(.line) \(.function)"' report.json)" \
    "$1 ${2##*/}:$line $4" "the findings" || fail "$(findings_text)"
}

assert_evidence() {
  assert_matches "$(jq --raw-output '.findings[0].evidence' report.json)" "$1"
}

assert_no_findings() {
  [[ $(jq '.findings | length' report.json) == 0 ]] || fail "unexpected findings:" "$(findings_text)"
}
