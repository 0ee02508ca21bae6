# shellcheck shell=bash
packages=(nodejs)

run() {
  node "$PROGRAMS/runtime.js"
}
