# shellcheck shell=bash
packages=(nodejs)
counted='node'

run() {
  node "$PROGRAMS/runtime.js"
}
