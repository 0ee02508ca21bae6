// Takes the place of wasi-libc's qsort, a smoothsort. This is a merge sort like glibc's: several
// times as fast, and stable, so that equal rows come out in one order in both hosts.
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  size_t size;
  int (*compare)(const void *, const void *);
  char *spare;
} Sorter;

// A memcpy of unknown size leaves WebAssembly for the engine, which is slow for a few bytes.
static void copy_item(char *to, const char *from, size_t size) {
  size_t done = 0;
  for (; done + sizeof(int) <= size; done += sizeof(int))
    memcpy(to + done, from + done, sizeof(int));
  if (done < size)
    memcpy(to + done, from + done, size - done);
}

static void sort(const Sorter *sorter, char *items, size_t count) {
  if (count < 2)
    return;
  size_t size = sorter->size;
  char *middle = items + count / 2 * size, *end = items + count * size;
  sort(sorter, items, count / 2);
  sort(sorter, middle, count - count / 2);
  if (sorter->compare(middle - size, middle) <= 0)
    return;
  char *merged = sorter->spare;
  for (char *left = items, *right = middle; left < middle; merged += size) {
    char **least = right < end && sorter->compare(left, right) > 0 ? &right : &left;
    copy_item(merged, *least, size);
    *least += size;
  }
  memcpy(items, sorter->spare, (size_t)(merged - sorter->spare));
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  AUTO_FREE char *spare = memory_resize(NULL, count, size);
  sort(&(Sorter){size, compare, spare}, items, count);
}
