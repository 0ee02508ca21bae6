#compdef quern
# Asks quern what may come next.
local quern=${~words[1]}
local -a answer=(${(f)"$($quern --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
case $answer[1] in
:files) _files ;;
:program*)
  local count=${answer[1]#* }
  shift $((CURRENT - count)) words
  CURRENT=$count
  _normal
  ;;
*)
  answer=("${(@)answer/$'\t'/:}")
  _describe word answer
  ;;
esac
