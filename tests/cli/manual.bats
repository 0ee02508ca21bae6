#!/usr/bin/env bats
# The manual's commands and links.

load reading

DOCS=$QUERN_SOURCE_DIR/docs

setup_file() {
  PATH=$(dirname "$QUERN"):$PATH
}

# Figures vary with the machine, so they are taken out of what is compared.
without_figures() {
  sed -E 's/±[0-9.]+%//g; s/[0-9][0-9,.]*( ?[mµn]?s\b)?//g; s/ +/ /g; s/^ //'
}

@test "the tutorial runs, and prints what it shows" {
  ln -s "$QUERN_SOURCE_DIR/examples" .
  # shellcheck disable=SC2016 # they are Markdown's
  sed -n '/^```console/,/^```$/{/^```/!p}' "$DOCS/tutorial.md" >steps
  (($(grep -c '^\$ quern' steps) >= 8))
  while IFS= read -r line; do
    if [[ $line == '$ '* ]]; then
      COLUMNS=200 bash -c "${line#$ }" >printed 2>&1 </dev/null || { cat printed && false; }
    else
      without_figures <printed | grep -F -- "$(without_figures <<<"$line")" || { cat printed && false; }
    fi
  done <steps
}

@test "each habit's command runs, if it needs no other process or screen" {
  gcc -O2 -g "$QUERN_SOURCE_DIR/examples/unescape_slow.c" -o program
  "$QUERN" count -q -o a.quern ./program 10
  "$QUERN" count -q -o b.quern ./program 20
  # shellcheck disable=SC2016 # they are Markdown's
  grep -o '`quern [^`]*`' "$DOCS/habits.md" | tr -d '`' | grep -Ev 'PID|quern (view|qml|gpu)' >commands
  (($(wc -l <commands) > 20))
  while read -r command; do
    bash -c "$command" >printed 2>&1 </dev/null || { echo "$command" && cat printed && false; }
  done <commands
}

@test "every command and option that the manual names exists, and every link leads somewhere" {
  /usr/bin/python3 -B "$QUERN_SOURCE_DIR/tests/cli/support/manual.py" "$QUERN" "$QUERN_SOURCE_DIR"
}
