# shellcheck shell=bash
packages=(git)
counted='git'
expected_warnings='too many threads and processes to keep apart'

run() {
  export GIT_CONFIG_GLOBAL=/dev/null
  export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=,DATE='@1000000000 +0000'}
  git init --quiet --initial-branch=main origin
  cd origin || return
  cp -r "$SOURCE_DIR/src" .
  git add . && git commit --quiet --message=first
  git checkout --quiet -b side
  sed -i 's/Arena/Pool/g' src/base/*
  git commit --quiet --all --message=side
  git checkout --quiet main
  git mv src/cli src/commands && git commit --quiet --message=move
  git rebase --quiet main side
  git gc --quiet --aggressive
  git clone --quiet --no-local . ../copy
  git -C ../copy fsck --no-progress
  git log --stat --find-renames
  git grep --threads=4 --count Pool
  git blame src/base/arena.h
}
