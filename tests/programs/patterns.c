// Code that comes close to a finding, from either side.
#include "scenario.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 20000, BUFFER_BYTES = 1 << 16, RECORDS = 1 << 16 };

static volatile long sink;
static void *volatile kept;
static void *volatile nothing;
static char from[BUFFER_BYTES], to[BUFFER_BYTES];

KEEP static long copy(long value) {
  for (int i = 0; i < 30; i++)
    value = value * 3 + (value >> 5);
  return value;
}

KEEP static long malloc_stats(long value) {
  for (int i = 0; i < 30; i++)
    value = value * 5 + (value >> 3);
  return value;
}

SCENARIO(own_names) {
  for (long i = 0; i < ROUNDS; i++)
    sink = copy(i) + malloc_stats(sink);
}

SCENARIO(volatile_locals) {
  volatile long sum = 0;
  for (volatile int i = 0; i < ROUNDS * 10; i++)
    sum += i;
  sink = sum;
}

SCENARIO(one_block) {
  enum { SIZE = 16 << 20 };
  char *block = kept = calloc(2, SIZE);
  memmove(block + 1, block, SIZE); // NOLINT: calloc does not fail here
  free(block);
}

SCENARIO(short_copies) {
  for (size_t i = 0; i < 5 * (size_t)ROUNDS; i++)
    memcpy(to + i % 1024, from, 1 + i % 16);
}

static volatile struct Record { _Alignas(64) long fields[8]; } records[RECORDS];

static inline __attribute__((always_inline)) long sum_rest(const volatile struct Record *record) {
  return record->fields[1] + record->fields[2] + record->fields[3] + record->fields[4] +
         record->fields[5] + record->fields[6] + record->fields[7];
}

KEEP static long call_sum_rest(const volatile struct Record *record) {
  return sum_rest(record);
}

// In these three only the first field's load misses, but the first two use the line in full.
SCENARIO(whole_records) {
  for (size_t i = 0; i < RECORDS; i++)
    sink = records[i].fields[0] + sum_rest(&records[i]);
}

SCENARIO(records_by_call) {
  for (size_t i = 0; i < RECORDS; i++)
    if (!records[i].fields[0])
      sink = call_sum_rest(&records[i]);
}

SCENARIO(one_field) {
  for (size_t i = 0; i < RECORDS; i++)
    sink = ~records[i].fields[0];
}

SCENARIO(grow_by_one) {
  int *items = NULL;
  for (size_t count = 1; count <= ROUNDS; count++)
    kept = items = realloc(items, count * sizeof *items); // NOLINT: it does not fail here
  free(items);
}

SCENARIO(realloc_nothing) {
  for (int i = 0; i < ROUNDS; i++) {
    kept = realloc(nothing, 32); // NOLINT(clang-analyzer-unix.Malloc): it is always null
    free(kept);
  }
}

SCENARIO(shift_down) {
  static volatile size_t size = ROUNDS;
  for (int i = 0; i < 1000; i++)
    memmove(from, from + 1, size);
}

static void *copy_words(void *unused) {
  for (int i = 0; i < 2000; i++) {
    void *target = to, *source = from;
    size_t words = 512;
    __asm__ volatile("rep movsq" : "+D"(target), "+S"(source), "+c"(words) : : "memory");
    if (words)
      abort();
  }
  return unused;
}

SCENARIO(copy_in_thread) {
  pthread_t thread;
  pthread_create(&thread, NULL, copy_words, NULL);
  pthread_join(thread, NULL);
}
