#include "base/vec.h"

#include "base/memory.h"

#include <string.h>

enum { LEAST_CAPACITY = 8 };

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
  size_t doubled = *capacity ? *capacity * 2 : LEAST_CAPACITY;
  *capacity = wanted > doubled ? wanted : doubled;
  return memory_resize(items, *capacity, item_size);
}

void *vec_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size) {
  if (!items || wanted > *capacity)
    items = vec_grow(items, capacity, wanted, item_size);
  if (wanted > *count)
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
  *count = wanted;
  return items;
}

void vec_free_items(void *vec) {
  void *items;
  memcpy(&items, vec, sizeof items);
  free(items);
}
