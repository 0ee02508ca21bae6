// Functions that exist only inlined, three deep, in a header of another folder.
#pragma once

extern volatile int sink;

static inline __attribute__((always_inline)) void store(int value) {
  sink = value;
}

static inline __attribute__((always_inline)) void store_twice(int value) {
  store(value);
  store(value * 3);
}

static inline __attribute__((always_inline)) void store_all(int count) {
  for (int i = 0; i < count; i++)
    store_twice(i);
}

void fail(int code) __attribute__((cold, noreturn));
int other_unit(int count);
