# shellcheck shell=bash
# For the tests of `quern sample`. Sampling leaves profile.quern, its report in report.json, and what
# the program printed in sampled.out.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build timed && build without_perf
}

allows() {
  "$QUERN" doctor --json | jq --exit-status --arg name "$1" \
    'any(.checks[]; .allowed and (.name | startswith($name)))' >/dev/null
}

require() {
  allows "$1" || skip "this machine forbids: $1"
}

# Sets SAMPLE to the command for a route: perf, user (perf events without privilege), denied, ptrace.
choose_route() {
  SAMPLE=("$QUERN" sample)
  case $1 in
  perf) require "Sampling with perf" ;;
  denied) SAMPLE=("$BATS_FILE_TMPDIR/without_perf" "${SAMPLE[@]}") ;;
  ptrace) SAMPLE+=(--route ptrace) ;;
  user)
    ((EUID == 0)) || skip "the route without privilege is the usual one here"
    SAMPLE=(setpriv --bounding-set=-all --inh-caps=-all "${SAMPLE[@]}")
    ;;
  esac
}

read_samples() {
  "$QUERN" report profile.quern --by thread --json >report.json
  support against_clocks report.json sums
}

# sample ROUTE [OPTION...] COMMAND...
sample() {
  choose_route "$1"
  bounded "${SAMPLE[@]}" -q -o profile.quern "${@:2}" >sampled.out
  read_samples
}

# sample_timed ROUTE SCENARIO [ARGUMENT...]
sample_timed() {
  sample "$1" "$BATS_FILE_TMPDIR/timed" "${@:2}"
}

# assert_times FUNCTION.EVENT...: their inclusive costs are what the program printed.
assert_times() {
  support against_clocks report.json times sampled.out "$@"
}

assert_report() {
  jq --exit-status "$1" report.json >/dev/null ||
    fail "not so: $1" "$(jq --compact-output '.method, .warnings, .locks' report.json)"
}

# assert_path EVENT REGEX: some stack with that cost matches.
assert_path() {
  "$QUERN" convert profile.quern --to folded --event "$1" -o profile.folded 2>/dev/null
  assert_matches "$(cut -c -2000 profile.folded)" "$2"
}

# No more than a twentieth of the time is in stacks that are cut or in doubt.
assert_whole_stacks() {
  # shellcheck disable=SC2016
  assert_report '([.events[1, 2].total] | add) as $total
    | ([.functions[] | select(.name == "(cut short)" or .name == "(unverified)")
       | .inclusive.cpu_ns, .inclusive.off_cpu_ns] | add // 0) <= $total / 20'
}
