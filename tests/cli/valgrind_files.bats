#!/usr/bin/env bats
# The stand-in's files beside real Valgrind's, as Valgrind's own scripts and other tools read them.

load helpers
load valgrind

CACHES=('--I1=32768,8,64' '--D1=32768,8,64' '--LL=8388608,16,64')

cachegrind_figures() {
  ANNOTATE=cg_annotate THRESHOLD=0 figures "$@"
}

@test "Callgrind's events, and its self and inclusive costs" {
  both plain --branch-sim=yes "${CACHES[@]}"
  assert_equal "$(header out events)" "$(header real events)" events
  assert_equal "$(header out totals)" "$(header out summary)" totals
  for name in leaf middle plain; do
    assert_alike "" $name --show=Ir,Dr,Dw,Bc,Bi
    assert_alike "" $name --show=Ir,Dr,Dw,Bc,Bi --inclusive=yes
  done
  assert_matches "$(cat out)" '\(below main\)'
}

@test "--separate-callers gives Callgrind's contexts" {
  both plain --separate-callers=2 --branch-sim=yes
  for name in "leaf'middle'plain" "middle'plain'main"; do
    assert_alike "" "$name" --show=Ir,Bc
    assert_alike "" "$name" --show=Ir,Bc --inclusive=yes
  done
  assert_equal "$(header out totals)" "$(header out summary)" totals
}

@test "every way to spell a file gives the same figures" {
  both plain --dump-instr=yes --collect-jumps=yes --compress-strings=no --compress-pos=no
  # Callgrind may list an instruction or a jump more than once.
  body() {
    sed -n '/^fn=leaf/,/^$/p' "$1" | awk -F '[ =/]' '/^0x/ { runs[$1 " " $2] += $3 }
      /^jcnd/ { runs["taken to " $4] += $2; runs["tried to " $4] += $3 }
      END { for (key in runs) print key, runs[key] }' | sort
  }
  assert_matches "$(body out)" 'taken to'
  diff <(body real) <(body out)
  for options in --dump-line=no '--dump-line=no --dump-instr=yes' --compress-pos=no --compress-strings=no; do
    # shellcheck disable=SC2086
    callgrind plain $options
    assert_alike "" middle --inclusive=yes
    run -1 grep '^j' out
    run -0 --separate-stderr "$QUERN" report out
    [[ -z ${stderr?} ]]
  done
}

@test "cg_annotate and cg_diff read Cachegrind's files" {
  local options=(-q --tool=cachegrind --branch-sim=yes "${CACHES[@]}")
  valgrind "${options[@]}" --cachegrind-out-file=real ./valgrind_user plain 2>real-output
  stand_in "${options[@]}" --cachegrind-out-file=out ./valgrind_user plain
  assert_equal "$(header out events)" "$(header real events)" events
  ANNOTATE=cg_annotate THRESHOLD=0 assert_alike "" leaf --show=Ir,Dr,Dw,Bc,Bi
  stand_in "${options[@]}" --cachegrind-out-file=less ./valgrind_user threads
  cg_diff less out >difference
  assert_equal "$(cachegrind_figures difference leaf --show=Ir)" \
    $(($(cachegrind_figures out leaf --show=Ir) - $(cachegrind_figures less leaf --show=Ir))) "change in leaf"
}

@test "convert writes Cachegrind's format" {
  valgrind -q --tool=callgrind --callgrind-out-file=real ./valgrind_user plain
  "$QUERN" convert real --to cachegrind -o converted
  assert_equal "$(cachegrind_figures converted leaf)" "$(figures real leaf)" leaf
  assert_equal "$(header converted summary)" "$(header real totals)" total
}

@test "threads get files of their own" {
  both threads --separate-threads=yes
  assert_same_file_names
  assert_alike -01 leaf
  assert_alike -02 worker --inclusive=yes
  assert_equal "$(header out-02 thread)" 2 thread
}

@test "requests dump and zero, and a dump is whole when its request returns" {
  run -0 both dumps
  assert_equal "$output" "out.2 is there" output
  assert_same_file_names
  for suffix in .1 .2 ""; do
    assert_alike "$suffix" leaf
    diff <(grep -E '^part|Trigger' "real$suffix") <(grep -E '^part|Trigger' "out$suffix")
  done
}

@test "requests switch instrumentation and collection" {
  both switches --instr-atstart=no
  assert_alike "" leaf
  both switches --collect-atstart=no
  assert_alike "" leaf
}

@test "instrumentation starts with empty caches" {
  both restarts --instr-atstart=no "${CACHES[@]}"
  assert_alike "" leaf --show=Ir,Dr,I1mr,D1mr,DLmr
}

@test "functions dump, zero and toggle" {
  both plain --dump-before=middle --dump-after=middle --zero-before=plain
  assert_same_file_names
  for suffix in .2 .3 .4; do
    assert_alike $suffix leaf
    diff <(grep Trigger real$suffix) <(grep Trigger out$suffix)
  done
  both plain --toggle-collect=middle
  assert_equal "$(header out totals)" "$(header real totals)" "total in middle"
  both plain --toggle-collect=middle --toggle-collect=leaf
  assert_equal "$(header out totals)" "$(header real totals)" "total with nested toggles"
}

@test "a skipped function's cost goes to its caller" {
  both plain --fn-skip=leaf
  assert_alike "" middle
  assert_equal "$(figures out leaf)" "" leaf
}

@test "Gungraun's command line" {
  bounded env -i "$(command -v setarch)" x86_64 -R "$LINKS/valgrind" --tool=callgrind --error-exitcode=0 \
    --trace-children=yes --fair-sched=try --cache-sim=yes "${CACHES[@]}" --callgrind-out-file=out.%p \
    --log-file=log.%p --compress-strings=no --compress-pos=no --dump-line=yes --dump-instr=no \
    --combine-dumps=no --separate-threads=yes '--toggle-collect=*iddl*' ./valgrind_user threads
  assert_equal "$(grep -oE '^[a-z]+:' out.*-02 | uniq | xargs)" \
    "version: creator: pid: cmd: part: thread: desc: positions: events: summary: totals:" header
  run -1 grep -vE '^([a-z]+: .*|# callgrind format|(c?ob|c?f[ilen]|calls)=[^(].*|[0-9 ]*)$' out.*-02
  assert_equal "$(header out.*-02 totals | cut -d ' ' -f 1)" "$(figures out.*-02 middle --inclusive=yes --show=Ir)" total
  assert_matches "$(sed '/== $/q' log.*)" '^==[0-9]+== Command: '
}

@test "CodSpeed's command line" {
  both dumps --collect-systime=nsec --read-inline-info=yes --combine-dumps=yes --dump-line=no \
    --trace-children-skip=
  assert_same_file_names
  lines() { grep -E '^(pid|part|event|desc: Trigger)' "$1" | sed 's/^pid.*/pid/'; }
  diff <(lines real) <(lines out)
  leaf() { "$QUERN" report --json "$1" | jq '.functions[] | select(.name == "leaf") | .self.Ir'; }
  assert_equal "$(leaf out)" "$(leaf real)" leaf
}

@test "Qt Creator's use of callgrind_control" {
  mkfifo asks answers
  "$LINKS/valgrind" -q --tool=callgrind --smc-check=stack --callgrind-out-file=out ./valgrind_user serves <asks >answers &
  local program=$!
  exec 8>asks 9<answers
  work() { echo "$1" >&8 && read -r -u 9; }
  control() { bounded "$LINKS/callgrind_control" "$@" "$program"; }
  work 1000
  assert_matches "$(control)" "^PID $program: ./valgrind_user serves"
  control --zero
  work 100
  control --dump=first
  [[ $(figures out.1 leaf) ]]
  control --instr=off
  work 5000
  control -i on
  work 100
  control -d
  exec 8>&-
  wait "$program"
  assert_equal "$(figures out.2 leaf)" "$(figures out.1 leaf)" "leaf in equal work"
  assert_matches "$(cat out.1)" '^desc: Trigger: .*first$'
  run -1 control --dump
}

@test "a Qt Test benchmark runs with -callgrind" {
  local source=$QUERN_SOURCE_DIR/tests/qt/benchmark.cpp
  "$(pkg-config --variable=host_bins Qt5Core)/moc" "$source" -o benchmark.moc
  # shellcheck disable=SC2046
  g++ -fPIC -I. "$source" -o benchmark $(pkg-config --cflags --libs Qt5Test)
  PATH=$LINKS:$PATH bounded ./benchmark -callgrind >results
  { read -r short && read -r long; } < <(tr -d , <results | sed -En 's/^ *([0-9]+) instruction reads.*/\1/p')
  # Each round is two instructions, and Qt's own are some hundreds.
  ((short >= 200000 && short < 201000 && long >= 2000000 && long < 2001000)) || fail "$(cat results)"
}
