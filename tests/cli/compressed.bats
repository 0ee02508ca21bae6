#!/usr/bin/env bats
# Compressed input, as the usual programs write it.

load reading

PACKERS=(gzip zstd bzip2 xz lz4)
TOTAL='[.events[0].total, .warnings]'

# 100,000 lines of cost 7. No two are alike, so they fill several blocks.
setup_file() {
  { echo 'events: Ir' && seq -f '%.0f 7' 100000; } >"$BATS_FILE_TMPDIR/plain"
  for packer in "${PACKERS[@]}"; do
    "$packer" -1 -c <"$BATS_FILE_TMPDIR/plain" >"$BATS_FILE_TMPDIR/$packer"
  done
}

# overwrite FILE OFFSET
overwrite() {
  printf 'XYZW' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "each compression is read, from a file or a pipe" {
  for packer in "${PACKERS[@]}"; do
    expect "$TOTAL" '[700000,[]]' report "$BATS_FILE_TMPDIR/$packer"
    expect "$TOTAL" '[700000,[]]' report - < <(cat "$BATS_FILE_TMPDIR/$packer")
  done
}

@test "members follow one another, and padding may follow them" {
  for packer in "${PACKERS[@]}"; do
    { printf 'events: Ir\n1 2' | "$packer" && echo '0' | "$packer" && head -c 512 /dev/zero; } >two
    expect "$TOTAL" '[20,[]]' report two
  done
  echo 'something of another kind' >>two
  refuses 'something else follows its end' report two
}

@test "a byte-order mark is honoured inside" {
  printf 'events: Ir\r\nfn=é\r\n1 5\r\n' | iconv -f UTF-8 -t UTF-16 | xz >wide
  expect '.functions[0] | [.name, .self.Ir]' '["é",5]' report wide
}

@test "a stream cut short gives its whole lines, with a warning" {
  for packer in gzip bzip2 xz; do
    head -c $(($(stat -c %s "$BATS_FILE_TMPDIR/$packer") * 9 / 10)) "$BATS_FILE_TMPDIR/$packer" >short
    line_count=$({ "$packer" -d <short 2>/dev/null || true; } | wc -l)
    # bzip2 keeps back the last of what it has unpacked.
    expect ".events[0].total / 7 | . >= $line_count - 1 and . < $line_count + 1000" true report short
    grep -q 'cut short' answer.json
  done
  for packer in zstd lz4; do
    head -c -1 "$BATS_FILE_TMPDIR/$packer" >short
    expect '[.events[0].total, (.warnings[0] | contains("cut short"))]' '[700000,true]' report short
  done
  head -c 20 "$BATS_FILE_TMPDIR/bzip2" >short
  refuses 'short: the compressed file is cut short' report short
}

@test "damage is named, also where it makes a line unreadable first" {
  for packer in "${PACKERS[@]}"; do
    cp "$BATS_FILE_TMPDIR/$packer" bad
    overwrite bad 5000
    refuses "bad: its $packer data is damaged at or before byte" report bad
  done
}

@test "gzip's checksum is checked" {
  cp "$BATS_FILE_TMPDIR/gzip" bad
  overwrite bad $(($(stat -c %s bad) - 8))
  refuses 'incorrect data check' report bad
}

@test "compression may be nested, up to a limit" {
  echo 'events: Ir' | gzip | zstd | xz | gzip | lz4 | gzip | bzip2 | gzip >eight
  expect "$TOTAL" '[0,[]]' report eight
  refuses 'limit of 8 times' report - < <(gzip <eight)
}

@test "bombs are refused" {
  echo 'events: Ir' | zstd >header
  head -c 64M /dev/zero | tr '\0' '\n' | zstd -1 >blank
  for _ in {1..11}; do cat blank blank >twice && mv twice blank; done
  cat header blank >bomb
  refuses 'limit of 64 GiB' report bomb
  refuses 'limit of 64 GiB' report - < <(gzip -1 <bomb)
  head -c 20M /dev/zero | tr '\0' a | zstd -1 | cat header - >long
  refuses 'line 2: the line is longer than the limit of 16 MiB' report long
}

@test "a long run of blank lines keeps the count of lines" {
  { echo 'events: Ir' && head -c 300000 /dev/zero | tr '\0' '\n' && echo 'what?'; } | gzip >blank
  refuses 'blank: line 300002:' report blank
}
