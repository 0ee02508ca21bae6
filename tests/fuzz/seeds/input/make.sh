#!/usr/bin/env bash
# One profile in each encoding and wrapping.
set -eu
printf 'events: Ir\r\nfn=caf\xc3\xa9\r\n1 5\n\n2 7' >plain
printf '\xef\xbb\xbf' | cat - plain >marked
iconv -f UTF-8 -t UTF-16 plain >wide
gzip -k plain wide
bzip2 -k plain
xz -k plain
zstd -q plain
cat plain.gz plain.gz >twice.gz
gzip <plain.zst >nested.gz
zip -q one.zip plain.gz
zip -q two.zip plain marked
