#!/usr/bin/env bash
# A file of each released version, and a recording with loops, misses and stacks.
set -eu
cp "$QUERN_SOURCE_DIR"/tests/files/*.quern .
gcc -g -O1 -static -nostdlib "$QUERN_SOURCE_DIR/tests/programs/small_loops.c" -o program.exe
"$QUERN" count -q --cache --branch --data --stacks -o simulated.quern -- ./program.exe
"$QUERN" count -q -o counted.quern -- ./program.exe

# Tables that only other tools' files fill.
for format in chrome folded heaptrack massif pprof; do
  "$QUERN_SOURCE_DIR/tests/fuzz/gather_seeds.sh" "$format" others
  for seed in others/*; do
    "$QUERN" convert "$seed" --to quern -o "$format.quern" 2>/dev/null && break
  done
  rm -r others
done
