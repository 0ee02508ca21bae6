# shellcheck shell=bash
packages=(clang lld)
counted='libLLVM'

run() {
  clang++ -O2 -g -fuse-ld=lld "$SOURCE_DIR/bench/workloads/index.cpp" -o index
  cksum index
  ./index /usr/share/common-licenses/GPL-3
  clang -xc - <<<'int main() { return missing; }' || echo "error: $?"
}
