# An interpreter in a shared library, which calls its own small functions through the PLT.
[inputs | split(" ") | map(length) | add] | group_by(.) | map([first, length])
