#!/usr/bin/env bash
# run.sh FUZZER TARGET SECONDS FOLDER: fuzzes one target for that much CPU time, or up to a fault.
# FOLDER keeps the corpus for the next time, the log, and the inputs that found faults.
set -euo pipefail
fuzzer=$(realpath "$1") target=$2 seconds=$3
mkdir -p "$4"/{corpus,faults}
folder=$(realpath "$4")

rm -rf "$folder/seeds"
"$(dirname "$0")/gather_seeds.sh" "$target" "$folder/seeds"
cd "$folder/seeds"
# Short stacks for allocations, a small quarantine and the plain schedule each add many runs.
ASAN_OPTIONS=${ASAN_OPTIONS-handle_abort=1:malloc_context_size=4:quarantine_size_mb=16} \
  UBSAN_OPTIONS=print_stacktrace=1 G_SLICE=always-malloc \
  "$fuzzer" --target="$target" --seconds="$seconds" -max_len=16384 -len_control=100 -entropic=0 \
  -malloc_limit_mb=512 -rss_limit_mb=2048 -print_final_stats=1 \
  -artifact_prefix="$folder/faults/" "${@:5}" "$folder/corpus" "$folder/seeds" 2>"$folder/log" && status=0 || status=$?

if ((status)); then
  grep -v '^#[0-9]' "$folder/log" | tail -n 60 >&2
  echo "$target: FAULT; its input is in $folder/faults" >&2
  exit 1
fi
echo "$target: no fault in $(awk '/number_of_executed_units/ { print $2 }' "$folder/log") runs"
