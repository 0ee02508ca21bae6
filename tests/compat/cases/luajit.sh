# shellcheck shell=bash
packages=(luajit)
counted='luajit'

run() {
  luajit "$PROGRAMS/traces.lua"
  luajit "$SOURCE_DIR/bench/workloads/trees.lua" 20
}
