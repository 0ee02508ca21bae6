#include "include/steps.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void fail(int code) {
  exit(code);
}

static __attribute__((noinline)) int check(int count) {
  int total = printf("%d\n", count);
  if (total < 0) {
    store_twice(total);
    fail(count);
  }
  return total * count;
}

__attribute__((noinline)) int other_unit(int count) {
  store_all(count);
  return check(count) + check(sink);
}
