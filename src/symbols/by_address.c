#include "symbols/by_address.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, ADDRESS_BITS = 64 };

static uint64_t address_at(const char *items, size_t index, size_t item_size) {
  uint64_t address;
  memcpy(&address, items + index * item_size, sizeof address);
  return address;
}

static void sort_by_digit(char *to, const char *from, size_t count, size_t item_size,
                          unsigned shift) {
  size_t next[DIGIT_COUNT + 1] = {0};
  for (size_t i = 0; i < count; i++)
    next[(address_at(from, i, item_size) >> shift) % DIGIT_COUNT + 1]++;
  for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
    next[digit] += next[digit - 1];
  for (size_t i = 0; i < count; i++) {
    size_t place = next[(address_at(from, i, item_size) >> shift) % DIGIT_COUNT]++;
    memcpy(to + place * item_size, from + i * item_size, item_size);
  }
}

void by_address_sort(void *items, size_t count, size_t item_size) {
  uint64_t varying_bits = 0;
  bool is_sorted = true;
  for (size_t i = 1; i < count; i++) {
    uint64_t previous = address_at(items, i - 1, item_size);
    uint64_t address = address_at(items, i, item_size);
    varying_bits |= previous ^ address;
    is_sorted = is_sorted && previous <= address;
  }
  if (is_sorted)
    return;
  AUTO_FREE char *spare = memory_resize(NULL, count, item_size);
  char *from = items;
  for (unsigned shift = 0; shift < ADDRESS_BITS && varying_bits >> shift; shift += DIGIT_BITS) {
    char *to = from == spare ? items : spare;
    sort_by_digit(to, from, count, item_size, shift);
    from = to;
  }
  if (from == spare)
    memcpy(items, spare, count * item_size);
}

size_t by_address_find(const void *items, size_t count, size_t item_size, uint64_t address) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (address_at(items, middle, item_size) < address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}
