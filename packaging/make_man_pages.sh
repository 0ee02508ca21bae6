#!/usr/bin/env bash
# Usage: make_man_pages.sh FOLDER VERSION [EMULATOR...] QUERN. Writes a page for each command, from its help.
set -euo pipefail
folder=$1 version=$2
quern=("${@:3}")

# write_page NAME SUMMARY SEE-ALSO [COMMAND]
write_page() {
  help2man --no-info --name="$2" --version-string="$1 $version" --source="quern $version" \
    --help-option="${4-} --help" \
    --include=<(printf '[NAME]\n%s \\- %s\n[SEE ALSO]\n%s\n.PP\nThe manual is installed beside these pages, as in /usr/share/doc/quern.\n' "$1" "$2" "$3") \
    "$(printf '%q ' "${quern[@]}")" |
    sed -e '/^.SH EXAMPLES/a .nf' -e '/^.SH "SEE ALSO"/i .fi' >"$folder/$1.1"
}

rm -rf "$folder"
mkdir -p "$folder"
others=
while read -r command summary; do
  write_page "quern-$command" "${summary,}" ".BR quern (1)" "$command"
  others+=${others:+,$'\n'}".BR quern-$command (1)"
done < <("${quern[@]}" --help | sed -n '/^Commands:/,/^$/s/^  //p')
write_page quern "a profiler for native Linux programs" "$others"
