#!/usr/bin/env bash
set -eu
/usr/bin/python3 -B "$QUERN_SOURCE_DIR/tests/cli/support/qml_traces.py" bytes >trace.bin
