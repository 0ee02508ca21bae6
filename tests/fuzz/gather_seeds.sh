#!/usr/bin/env bash
# gather_seeds.sh TARGET FOLDER: fills a new folder with the target's seeds, both those that are
# kept and those that its make.sh or make.py writes. A file NAME.exe is a program, not a seed.
set -euo pipefail
kept=$QUERN_SOURCE_DIR/tests/fuzz/seeds/$1
mkdir -p "$2"
cd "$2"
for file in "$kept"/*; do
  case $file in
  */make.sh) bash "$file" "$PWD" ;;
  */make.py) /usr/bin/python3 -B "$file" "$PWD" ;;
  *) cp "$file" . ;;
  esac
done
