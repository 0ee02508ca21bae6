#include "record/heap/books.h"

Block heap_books_open(HeapBooks *books, ThreadId thread, uint64_t address, int64_t size,
                      AccountId account) {
  Error overflow;
  books->is_damaged |= !heap_ledger_allocate(books->sites.ledger, account, size, &overflow);
  return (Block){address, size, account, ++books->threads.items[thread].allocation_count};
}

void heap_books_close(HeapBooks *books, const Block *block) {
  ThreadId thread = books->sites.profile->stack_costs.items[block->account].thread;
  heap_ledger_release(books->sites.ledger, block->account, block->size,
                      books->threads.items[thread].allocation_count - block->serial);
}

static void observe(const HeapBooks *books, const Block *freed, const Block *made) {
  if (books->observer)
    books->observer->changed(books->observer->context, &books->sites, freed, made);
}

void heap_books_note_allocation(HeapBooks *books, ThreadId thread, const Block *block) {
  ThreadBooks *own = &books->threads.items[thread];
  const Block *replaced = own->replaced.address ? &own->replaced : NULL;
  if (replaced && replaced->size < block->size)
    heap_ledger_outgrow(books->sites.ledger, block->account, replaced->size);
  observe(books, replaced, block);
  if (block->account >= books->last_blocks.count)
    VEC_RESIZE(&books->last_blocks, block->account + 1);
  LastTwo *last = &books->last_blocks.items[block->account];
  *last = (LastTwo){{last->serials[1], block->serial}};
  own->latest = replaced ? (Block){0} : *block;
  own->replaced.address = 0;
}

// A container grows by allocating, copying, and then freeing what the same code gave it before. A
// queue of slowly growing messages does much the same, but frees an older one.
static bool is_outgrown(const HeapBooks *books, const Block *old, const Block *latest) {
  enum { LARGE_STEP_DIVISOR = 5 };
  return latest->size > old->size && latest->account == old->account &&
         (latest->size - old->size >= old->size / LARGE_STEP_DIVISOR ||
          old->serial == books->last_blocks.items[old->account].serials[0]);
}

void heap_books_note_free(HeapBooks *books, ThreadId thread, const Block *block, bool is_replaced) {
  ThreadBooks *own = &books->threads.items[thread];
  if (is_replaced) {
    own->replaced = *block;
    return;
  }
  if (is_outgrown(books, block, &own->latest))
    heap_ledger_outgrow(books->sites.ledger, block->account, block->size);
  own->latest.size = 0;
  observe(books, block, NULL);
}
