# shellcheck shell=bash
packages=(rustc)
counted='panics'

prepare() {
  rustc --edition=2021 -O -g "$PROGRAMS/panics.rs"
}

# Newer versions put the thread's id in their messages.
without_ids() {
  "$@" 2>&1 | sed -E 's/ \([0-9]+\)//'
}

run() {
  ulimit -c 0
  RUST_BACKTRACE=1 without_ids ./panics
  without_ids ./panics overflow 2>/dev/null || echo "overflow: $?"
}
