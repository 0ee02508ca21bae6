# shellcheck shell=bash
packages=(g++ make)
counted='cc1plus'

run() {
  make -s -j2 VPATH="$SOURCE_DIR/examples" CFLAGS='-O2 -flto' LDFLAGS=-flto unescape_fast \
    sorted_list_fast
  g++ -O1 -c "$SOURCE_DIR/bench/workloads/index.cpp"
  cksum unescape_fast sorted_list_fast index.o
  ./unescape_fast
  gcc -xc - <<<'int main() { return missing; }' || echo "error: $?"
}
