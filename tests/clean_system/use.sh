#!/usr/bin/env bash
# Usage: use.sh QUERN. Counts, samples, records the heap, exports and serves, with Debian's base system alone.
set -euo pipefail
quern=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
seq 300000 >numbers
sort -r numbers >expected
for recorder in count sample heap; do
  "$quern" $recorder -q -o $recorder.quern -- sort -r numbers | cmp - expected
  "$quern" report $recorder.quern --by object >objects
  grep -qw sort objects
  for format in html pprof callgrind svg; do
    "$quern" convert $recorder.quern --to $format -o $recorder.$format 2>/dev/null
    [[ -s $recorder.$format ]]
  done
done
"$quern" sample -q --frames -o frames.quern true 2>/dev/null
"$quern" report frames.quern --json >answer
grep -q 'showed no frame' answer
timeout --signal=INT 1 "$quern" view count.quern --no-browser >address 2>&1 || true
grep -q 'http://' address
echo "$quern counts, samples, records the heap, exports and serves"
