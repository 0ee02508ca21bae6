#!/usr/bin/env bash
set -euo pipefail
python3 -B "$QUERN_SOURCE_DIR/tests/cli/support/pprof_files.py"
rm shop.pb.gz
