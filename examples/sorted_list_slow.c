// Builds a sorted list by walking it to find each item's place, so the time grows with the square
// of the length. sorted_list_fast.c is the cure.
//
// Usage: sorted_list_slow [ITEMS]
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Item {
  uint32_t key;
  struct Item *next;
} Item;

Item *link_sorted(Item *items, size_t count) {
  Item *first = NULL;
  for (Item *item = items; item < items + count; item++) {
    Item **place = &first;
    while (*place && (*place)->key < item->key)
      place = &(*place)->next;
    item->next = *place;
    *place = item;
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
