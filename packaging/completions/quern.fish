# Completes quern's commands and options from its help, and otherwise files.
function __quern_commands
    quern --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1\t/p'
end

function __quern_options
    set -l words (commandline -opc)
    contains -- -- $words; or quern help $words[2] 2>/dev/null |
        sed -nE 's/^  (-., )?(--[A-Za-z0-9-]+)([ =][^ ]+)? */\2\t/p'
end

complete -c quern -f -n __fish_use_subcommand -a '(__quern_commands)'
complete -c quern -f -n 'not __fish_use_subcommand; and string match -q -- "-*" (commandline -ct)' -a '(__quern_options)'
