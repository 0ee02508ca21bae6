#!/usr/bin/env bash
# A graph with recursion and a callback, and an export with our notes.
set -eu
cp "$QUERN_SOURCE_DIR/tests/cli/profiles/shop.callgrind" .
"$QUERN" convert "$QUERN_SOURCE_DIR/tests/files/version-1.quern" --to callgrind -o notes.out
