# Asks quern what may come next.
function __quern_complete
    set -l current (commandline -ct)
    set -l words (commandline -opc) "$current"
    set -l answer (quern --complete $words[2..] 2>/dev/null)
    switch "$answer[1]"
        case :files
            __fish_complete_path "$current"
        case ':program *'
            set -l first -(string split ' ' $answer[1])[2]
            set -l line (string escape -- $words[$first..])
            set line[-1] "$current"
            complete -C (string join -- ' ' $line)
        case '*'
            printf '%s\n' $answer
    end
end

complete -c quern -f -a '(__quern_complete)'
