#!/usr/bin/env bash
set -e
gcc -g -pg "$QUERN_SOURCE_DIR/tests/programs/profiled.c" -o program.exe
./program.exe
/usr/bin/python3 -B "$QUERN_SOURCE_DIR/tests/cli/support/gmon_files.py" program.exe
