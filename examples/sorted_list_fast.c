// Builds a sorted list. Unlike sorted_list_slow.c, it sorts once and then links the items in order.
//
// Usage: sorted_list_fast [ITEMS]
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Item {
  uint32_t key;
  struct Item *next;
} Item;

static int compare_keys(const void *left, const void *right) {
  const Item *a = left, *b = right;
  return (a->key > b->key) - (a->key < b->key);
}

Item *link_sorted(Item *items, size_t count) {
  qsort(items, count, sizeof *items, compare_keys);
  Item *first = NULL;
  for (size_t i = count; i-- > 0;) {
    items[i].next = first;
    first = &items[i];
  }
  return first;
}

int main(int argc, char **argv) {
  size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 5000;
  Item *items = calloc(count + 1, sizeof *items);
  if (!items)
    abort();
  for (size_t i = 0; i < count; i++)
    items[i].key = (uint32_t)(i * 2654435761U); // Scatters the keys.
  uint32_t checksum = 0;
  for (const Item *item = link_sorted(items, count); item; item = item->next)
    checksum = checksum * 31 + item->key;
  printf("%zu items, checksum %08x\n", count, checksum);
  free(items);
}
