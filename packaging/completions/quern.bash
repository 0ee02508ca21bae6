# shellcheck shell=bash
# Asks quern what may come next.
_quern() {
  local quern=${1/#\~/$HOME} answer
  answer=$("$quern" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
  COMPREPLY=()
  if [[ $answer == ':program 1' && $2 != */* ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$2")
  elif [[ $answer != :* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$answer" -- "$2")
  fi
}
complete -o default -F _quern quern
