// Grows the tables of a large profile. Supplying their pages takes the kernel a third of the time
// of reading, so a second thread asks for them ahead of the rows. Huge pages would do without it,
// but can be far slower in a virtual machine.
#pragma once
#include <stddef.h>

// Zeroed, it is ready.
typedef struct {
  void *supplier; // A GThreadPool, once a table is large.
} RowPages;

// Like VEC_RESERVE.
#define ROW_PAGES_RESERVE(pages, vec, wanted)                                                      \
  ((wanted) > (vec)->capacity                                                                      \
       ? (void)((vec)->items = row_pages_grow(pages, (vec)->items, &(vec)->capacity, (wanted),     \
                                              sizeof *(vec)->items))                               \
       : (void)0)

void *row_pages_grow(RowPages *pages, void *items, size_t *capacity, size_t wanted,
                     size_t item_size);

// Ends the thread. Call it before the tables are freed.
void row_pages_stop(RowPages *pages);
