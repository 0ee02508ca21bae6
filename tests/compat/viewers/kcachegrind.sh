#!/usr/bin/env bash
# Usage: kcachegrind.sh FILE, with a display and a session bus. Prints what KCachegrind says as it
# opens the file.
set -euo pipefail
HOME=$PWD XDG_RUNTIME_DIR=$PWD QT_LOGGING_TO_CONSOLE=1 kcachegrind "$1" 2>&1 &
trap 'kill $!' EXIT
timeout 60 xdotool search --sync --name "$1" >/dev/null
