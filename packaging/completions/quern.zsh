#compdef quern
# Completes quern's commands and options from its help, and otherwise files.
local quern=${~words[1]} program_at=$((${words[(i)--]} + 1))
local -a items
if ((CURRENT >= program_at)); then
  shift $((program_at - 1)) words
  ((CURRENT -= program_at - 1))
  _normal
elif ((CURRENT == 2)); then
  items=(${(f)"$($quern --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
  _describe command items
elif [[ $PREFIX == -* ]]; then
  items=(${(f)"$($quern help $words[2] 2>/dev/null |
    sed -nE 's/^  (-., )?(--[A-Za-z0-9-]+)([ =][^ ]+)? */\2:/p')"})
  _describe option items
else
  _files
fi
