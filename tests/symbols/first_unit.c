// With second_unit.c: inlined calls, and two static functions of one name with cold parts.
#include "../symbols/include/steps.h"

volatile int sink;

static __attribute__((noinline)) int check(int count) {
  int total = other_unit(count);
  if (total > 1000) {
    store(total);
    fail(total + count);
  }
  return total + count;
}

int main(int argc, char **argv) {
  store_all(argc);
  return check(argc) + check(argv[0][0]);
}
