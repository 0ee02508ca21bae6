# shellcheck shell=bash
packages=(grep)
counted='libpcre2'

prepare() {
  seq 2000000 >numbers
}

# PCRE compiles each pattern to machine code.
run() {
  grep -cP '^(\d)(\d)\d*\2\1$' numbers
  grep -oP '(?<=99)(\d)\1{3}' numbers
  grep -rhoP '\b(\w+)\s*(\((?:[^()]++|(?2))*\))' "$SOURCE_DIR/src" | cksum
  grep -P '\p{Greek}' numbers || echo "no match: $?"
}
