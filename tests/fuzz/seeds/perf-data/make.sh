#!/usr/bin/env bash
/usr/bin/python3 -B "$QUERN_SOURCE_DIR/tests/cli/support/perf_files.py"
