#!/usr/bin/env bats
# quern convert --to html: which files of this machine a page may carry.
# shellcheck disable=SC2154 # bats sets stderr
load reading

# A project, and a home above it. Each file holds a word that is found nowhere else.
make_files() {
  mkdir -p home/project/.secrets home/project-2 home/other
  export HOME=$PWD/home
  cd home/project || return
  echo WORD_MINE >mine.c
  echo WORD_NOTES >notes.txt
  echo WORD_HIDDEN >.secrets/key.c
  echo WORD_OTHER >../other/other.c
  echo WORD_SIBLING >../project-2/sibling.c
  ln -s ../other/other.c link.c
  ln -s notes.txt disguised.c
  ln -s ../other linked
}

# naming FILE...: a profile with cost in each.
naming() {
  echo 'events: Ir'
  printf 'fl=%s\nfn=f\n1 1\n' "$@"
}

# Prints what page.html carries, inflated.
unpack() {
  sed -n 's/.*<script type="text\/plain" data-profile>\([^<]*\)<.*/\1/p' page.html |
    base64 --decode | gunzip
}

# carries WORDS ARGUMENT...: the words that are in the page, and no others.
carries() {
  run --separate-stderr -0 "$QUERN" convert "${@:2}" --to html -o page.html
  unpack >pack
  [[ $(grep -aoP 'WORD_[A-Z]+' pack | sed s/WORD_// | sort -u | xargs) == "$1" ]]
}

@test "an imported profile gets the project's source and nothing else" {
  make_files
  naming mine.c notes.txt "$PWD/notes.txt" .secrets/key.c ../other/other.c "$HOME/other/other.c" \
    "$PWD/../project-2/sibling.c" link.c disguised.c linked/other.c >foreign.out
  carries MINE foreign.out
  [[ $stderr == *"embedded the source $(pwd -P)/mine.c"* && $stderr == *--no-source* ]]
  [[ $stderr == *'other/other.c: it is outside'*--source-dir* ]]
  [[ $stderr == *'notes.txt: it is not named like source'*--allow* ]]
  [[ $stderr == *'key.c: it is hidden'* ]]
  carries MINE foreign.out --source-dir .
  carries 'MINE OTHER' foreign.out --source-dir ../other
  carries 'MINE NOTES' foreign.out --allow notes.txt
  carries '' foreign.out --no-source
  refuses '--allow none: no such file' convert foreign.out --to html -o page.html --allow none
}

@test "the home folder is no project" {
  make_files
  cd ..
  naming other/other.c >foreign.out
  carries '' foreign.out
  carries OTHER foreign.out --source-dir other
}

@test "a .quern file follows the same rule, and brings its own source along" {
  make_files
  naming mine.c notes.txt ../other/other.c >foreign.out
  "$QUERN" convert foreign.out --to quern --source-dir . -o foreign.quern
  rm mine.c
  carries MINE foreign.quern
  [[ $stderr == *'embedded the source mine.c, from the profile'* ]]
  carries '' foreign.quern --no-source
}

@test "machine code comes only from programs that are allowed" {
  make_files
  echo '.globl _start; _start: rdpmc; ret' |
    cc -nostdlib -static -Wl,-Ttext=0x401000 -x assembler - -o ../other/program
  printf '%s\n' 'positions: instr' 'events: Ir' "ob=$HOME/other/program" fn=f '0x401000 1' >code.out
  carries '' code.out
  [[ $stderr == *'left out machine code from'*other/program* ]]
  run -1 grep -a rdpmc pack
  local option
  for option in --exe=../other/program --allow=../other/program --source-dir=../other; do
    carries '' code.out "$option"
    grep -aq rdpmc pack
  done
}

@test "the page carries warnings and licences, and no name as markup" {
  make_files
  printf '%s\n' 'events: Ir' fl=mine.c 'fn=</script><b>NAME' '1 1' >names.out
  touch -d yesterday names.out
  carries MINE names.out
  grep -aq 'mine.c is newer than the profile' pack
  run -1 grep -F '<b>NAME' page.html
  grep -q '^== preact ==' page.html
  grep -q '^== wasi-libc ==' page.html
}
