# shellcheck shell=bash
packages=(luajit)

run() {
  luajit "$PROGRAMS/traces.lua"
  luajit "$SOURCE_DIR/bench/workloads/trees.lua" 20
}
