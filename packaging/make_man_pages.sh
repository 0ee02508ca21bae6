#!/usr/bin/env bash
# Usage: make_man_pages.sh FOLDER VERSION [EMULATOR...] QUERN. Writes a page for each command, from its help.
set -euo pipefail
folder=$1 version=$2
quern=("${@:3}")

exit_statuses() {
  case $1 in
  count | sample | heap | qml)
    echo "The program's own; or 125 if quern failed, 126 if the program cannot be run, 127 if it was not"
    echo "found, and 2 for wrong use."
    ;;
  valgrind) echo "The program's own; or 1 for wrong use, and 126 or 127 if the program cannot be run." ;;
  diff | bench) echo "0; or 1 if a limit was exceeded, and 2 for wrong use or a failure." ;;
  *) echo "0; or 2 for wrong use, unreadable input or unwritable output." ;;
  esac
}

# write_page NAME SUMMARY SEE-ALSO [COMMAND]
write_page() {
  local statuses=${4:+[EXIT STATUS]$'\n'$(exit_statuses "$4")}
  help2man --no-info --name="$2" --version-string="$1 $version" --source="quern $version" \
    --help-option="${4-} --help" \
    --include=<(printf '[NAME]\n%s \\- %s\n%s\n[SEE ALSO]\n%s\n.PP\nThe manual is installed beside these pages, as in /usr/share/doc/quern.\n' "$1" "$2" "$statuses" "$3") \
    "$(printf '%q ' "${quern[@]}")" |
    sed -e '/^.SH EXAMPLES/a .nf' -e '/^.SH "\(EXIT STATUS\|SEE ALSO\)"/i .fi' >"$folder/$1.1"
}

rm -rf "$folder"
mkdir -p "$folder"
others=
while read -r command summary; do
  write_page "quern-$command" "${summary,}" ".BR quern (1)" "$command"
  others+=${others:+,$'\n'}".BR quern-$command (1)"
done < <("${quern[@]}" --help | sed -n '/^Commands:/,/^$/s/^  //p')
write_page quern "a profiler for native Linux programs" "$others"
