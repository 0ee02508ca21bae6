# A bytecode interpreter on fields and associative arrays.
{ for (i = 1; i <= NF; i++) counts[toupper($i)]++ }
END { print length(counts) }
