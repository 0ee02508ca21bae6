#!/usr/bin/env bats
# Very Sleepy's captures. tests/fuzz/seeds/sleepy/make.py writes one of each version.

load reading

ROWS='[.functions[] | [.name, .file, .self.wall_ns / 1e9, .inclusive.wall_ns / 1e9, .calls]] | sort'

make_captures() {
  python3 "$QUERN_SOURCE_DIR/tests/fuzz/seeds/sleepy/make.py"
}

@test "an old capture has plain backslashes, and may have decimal commas" {
  make_captures
  expect "$ROWS" '[["Wait","",0.5,0.5,null],["main","c:\\a.c",1.25,1.75,null]]' report old.sleepy
}

@test "a capture by address has escapes, and an address without a symbol keeps its cost" {
  make_captures
  expect "$ROWS" \
    '[["0x30","",1,1,null],["main","C:\\a.c",0,0.5,null],["say \"x\"","",0.5,0.5,null]]' \
    report addresses.sleepy
  [[ $(<answer.json) == *'lacks some frames'* ]]
}

@test "a capture with threads adds them up, and each can be chosen" {
  make_captures
  expect '.events[0].total' 1750000000 report - <threads.sleepy
  expect '.events[0].total' 250000000 report threads.sleepy --thread 2
}

@test "a capture that is cut gives its whole lines, and damage is named" {
  make_captures
  at=$(grep --text --byte-offset --only-matching '1,25' old.sleepy | cut -d: -f1)
  head -c $((at + 7)) old.sleepy >cut.sleepy
  expect '[.events[0].total, (.warnings[0] | test("cut short"))]' '[500000000,true]' report cut.sleepy
  printf '0.5 sym1\nlong sym1\n' >Callstacks.txt
  python3 -m zipfile --create bad.sleepy Callstacks.txt
  refuses "bad.sleepy (Callstacks.txt)" report bad.sleepy
  # shellcheck disable=SC2154 # `refuses` sets it
  [[ $stderr == *2*"'long' is not a number of seconds"* ]]
}

@test "a member that outgrows its stated size is refused there" {
  python3 - <<'END'
import zipfile
with zipfile.ZipFile("liar.sleepy", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("Callstacks.txt", "\n" * 1000000)
data = open("liar.sleepy", "rb").read()
open("liar.sleepy", "wb").write(data.replace(*(n.to_bytes(4, "little") for n in (1000000, 9))))
END
  refuses "more than the size that the zip archive gives it" report liar.sleepy
}

@test "a Windows module without lines gets no advice about -g" {
  make_captures
  expect '.warnings[-1]' '"the profile holds no source lines for this function"' annotate old.sleepy Wait
}
