#!/usr/bin/env bats
# Functions are named as their source has them, and the summary says what keeps a name from it.

load helpers

require_program() {
  command -v "$1" >/dev/null || skip "$1 is not installed"
}

@test "Fortran's functions have their names from the source" {
  require_program gfortran
  printf '%s\n' 'module mats' contains 'subroutine mul' end 'end module' 'subroutine loose' end \
    'program demo' 'use mats' 'call mul' 'call mul' 'call loose' end >demo.f90
  gfortran -g demo.f90 -o demo
  count ./demo
  assert_calls mats::mul 2
  assert_calls loose 1
  assert_calls demo 1
  assert_equal "$(figure mats::mul full_name)" __mats_MOD_mul "the full name"
}

@test "Ada's functions have their names from the source" {
  require_program gnatmake
  echo 'procedure Shop is procedure Add is begin null; end; begin Add; Add; end;' >shop.adb
  gnatmake -q -g shop.adb
  count ./shop
  assert_calls shop.add 2
}

@test "the summary says which object lacks names or lines, why, and what helps" {
  build ending -g0
  run -0 "$QUERN" count -o profile.quern -- ./ending exit 0
  assert_matches "$output" '/ending \([0-9.]+% of the total\) has no debug data.*rebuild it with -g\.'
  run -0 "$QUERN" annotate profile.quern finish
  assert_matches "$output" 'no source lines, as .*/ending has no debug data; rebuild it with -g'
  strip ending
  run -0 "$QUERN" count -o profile.quern -- ./ending exit 0
  assert_matches "$output" '/ending \([0-9.]+% of the total\) is stripped.*without -s or strip'
}

@test "the debug package is that of the file, not of a folder with the same name" {
  require_program dpkg
  local python
  python=$(realpath /usr/bin/python3)
  run -0 "$QUERN" count -o profile.quern -- "$python" -c pass
  [[ $output == *"Note: $python "* ]] || skip "its debug package is installed"
  assert_matches "$output" "install ${python##*/}-dbg\."
}
