# shellcheck shell=bash
# Completes quern's commands and options from its help, and otherwise files.
_quern() {
  local quern=${1/#\~/$HOME} word=$2 words=
  if ((COMP_CWORD == 1)); then
    words=$("$quern" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
  elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
    words=$("$quern" help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[A-Za-z0-9-]*\).*/\2/p')
  elif [[ $3 == -- ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _quern quern
