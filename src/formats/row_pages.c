#include "formats/row_pages.h"

#include "base/memory.h"
#include "base/vec.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_SUPPLIED_SIZE = 256 << 10, STEPS_TO_DOUBLE = 4 };

// No table can grow while a piece is supplied, so pieces are small.
enum { PIECE_SIZE = 128 << 10 };

// It is only a hint, and changes no content. So it does no harm if the table has moved meanwhile.
static void supply_piece(void *piece, G_GNUC_UNUSED void *context) {
  madvise(piece, PIECE_SIZE, MADV_POPULATE_WRITE);
}

void *row_pages_grow(RowPages *pages, void *items, size_t *capacity, size_t wanted,
                     size_t item_size) {
  size_t size = *capacity * item_size;
  if (size < LEAST_SUPPLIED_SIZE)
    return vec_grow(items, capacity, wanted, item_size);
  *capacity = MAX(wanted, *capacity + *capacity / STEPS_TO_DOUBLE);
  char *block = memory_resize(items, *capacity, item_size), *end = block + *capacity * item_size;
  if (!pages->supplier)
    pages->supplier = g_thread_pool_new(supply_piece, NULL, 1, true, NULL);
  char *piece = block + size - (uintptr_t)(block + size) % (size_t)getpagesize();
  for (; end - piece >= PIECE_SIZE; piece += PIECE_SIZE)
    g_thread_pool_push(pages->supplier, piece, NULL);
  return block;
}

void row_pages_stop(RowPages *pages) {
  if (pages->supplier)
    g_thread_pool_free(pages->supplier, true, true);
  pages->supplier = NULL;
}
