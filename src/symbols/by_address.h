// Sorting and searching for a VEC of 64-bit addresses, or of structs that begin with one.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Stable, and in linear time: the profiled program waits for some of these sorts.
#define SORT_BY_ADDRESS(vec) by_address_sort((vec)->items, (vec)->count, sizeof *(vec)->items)

// The index of the first item at or after `address`, or the count if there is none.
#define FIND_BY_ADDRESS(vec, address)                                                              \
  by_address_find((vec)->items, (vec)->count, sizeof *(vec)->items, address)

void by_address_sort(void *items, size_t count, size_t item_size);
size_t by_address_find(const void *items, size_t count, size_t item_size, uint64_t address);
