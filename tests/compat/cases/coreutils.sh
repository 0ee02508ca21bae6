# shellcheck shell=bash
packages=(coreutils findutils tar gzip)
counted='sort'
expected_warnings='too many threads and processes to keep apart'

run() {
  seq 200000 | shuf --random-source=/bin/bash >numbers
  sort --numeric-sort --parallel=3 --buffer-size=1M --temporary-directory=. numbers | sha256sum
  cut -c1-2 numbers | sort | uniq -c | tac | tail -n 3
  tr 0-9 a-j <numbers | base64 | wc
  split --number=l/5 numbers piece-
  mkdir folder && cp piece-* folder && ln -s folder link
  tar -cz folder link | tar -tz | sort
  find folder -type f -print0 | sort -z | xargs -0 -n 2 b2sum
  dd if=numbers bs=1k count=1 status=none | od -An -tx8 | md5sum
  factor 18446744073709551557 1000000016000000063
  env -i NAME=value env
  ls /proc/self/fd
  readlink /proc/self/exe
  timeout 0.2 sleep 100 || echo "timeout: $?"
  yes | head -n 1 || echo "broken pipe: $?"
  cat missing || echo "missing: $?"
}
