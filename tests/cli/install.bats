#!/usr/bin/env bats
# The installed tree, after it is moved.

load helpers

TREE="$BATS_FILE_TMPDIR/moved tree"

setup_file() {
  cmake --install "$(dirname "$QUERN")/.." --prefix "$BATS_FILE_TMPDIR/first" >/dev/null
  mv "$BATS_FILE_TMPDIR/first" "$TREE"
  export PATH=$TREE/bin:$PATH
}

@test "it records and exports" {
  "$QUERN_SOURCE_DIR/tests/clean_system/use.sh" "$TREE/bin/quern"
  "$TREE/libexec/quern/valgrind/valgrind" -q --tool=callgrind --callgrind-out-file=out true
  grep '^events: Ir' out
}

@test "pkg-config and CMake find the header" {
  printf '#include <quern.h>\nint main(void) { quern_start(); return 0; }\n' >main.c
  PKG_CONFIG_PATH=$TREE/share/pkgconfig pkg-config --cflags quern | xargs gcc main.c
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(quern 0.1 REQUIRED)
add_executable(main main.c)
target_link_libraries(main quern::quern)
END
  cmake -B build -DCMAKE_PREFIX_PATH="$TREE" && cmake --build build
}

@test "each command has a man page with its options, and the licences are there" {
  for command in $(quern --help | awk '/^Commands/, /^$/ { if (/^  /) print $1 }'); do
    grep -F "quern-$command (1)" "$TREE/share/man/man1/quern.1"
    grep -F '.SH NAME' "$TREE/share/man/man1/quern-$command.1"
  done
  grep -A1 -F '.SH "EXIT STATUS"' "$TREE/share/man/man1/quern-count.1" | grep 125
  grep -F '\fB\-\-callers\fR' "$TREE/share/man/man1/quern-report.1"
  grep '== preact ==' "$TREE/share/doc/quern/viewer-notices.txt"
}

@test "bash completes commands, options, values and programs" {
  # shellcheck source=/dev/null
  source "$TREE/share/bash-completion/completions/quern"
  COMP_WORDS=(quern re) COMP_CWORD=1 && _quern quern re quern
  assert_equal "${COMPREPLY[*]}" report commands
  COMP_WORDS=(quern report --call) COMP_CWORD=2 && _quern quern --call report
  assert_equal "${COMPREPLY[*]}" "--callers --callees" options
  COMP_WORDS=(quern report -s in) COMP_CWORD=3 && _quern quern in -s
  assert_equal "${COMPREPLY[*]}" inclusive values
  COMP_WORDS=(quern count -o out -q sha256s) COMP_CWORD=5 && _quern quern sha256s -q
  assert_equal "${COMPREPLY[0]}" sha256sum programs
  COMP_WORDS=(quern count ls --c) COMP_CWORD=3 && _quern quern --c ls
  assert_equal "${COMPREPLY[*]}" "" "the program's options"
}

@test "fish does" {
  export HOME=$PWD XDG_DATA_DIRS=$TREE/share
  mkdir -p .local/share/fish/generated_completions # Or it would read every man page.
  assert_equal "$(fish -c 'complete -C "quern re"' | cut -f1)" report commands
  assert_equal "$(fish -c 'complete -C "quern report --call"' | cut -f1 | sort | xargs)" "--callees --callers" options
  assert_equal "$(fish -c 'complete -C "quern convert --to pp"')" pprof values
  assert_equal "$(fish -c 'complete -C "quern count -- sha256su"' | cut -f1)" sha256sum programs
  touch profile.quern
  assert_equal "$(fish -c 'complete -C "quern report prof"' | cut -f1)" profile.quern files
}

@test "zsh does" {
  complete_last() {
    zsh -fc '_describe() { print -l -- ${(P)2}; }; _normal() { print $CURRENT $words; }
      file=$1; words=(${@:2}); CURRENT=$#words PREFIX=$words[-1]
      () { source $file; }' zsh "$TREE/share/zsh/site-functions/_quern" "$@"
  }
  complete_last quern re | grep '^report:Show where'
  complete_last quern report --call | grep '^--callers:[A-Z]'
  complete_last quern sample --route t | grep -x timer
  complete_last quern heap -q ls -l | grep -x '2 ls -l'
}
