#include "translator/data/owners.h"

#include "translator/host/channel.h"
#include "translator/host/system.h"

enum { NODE_LIMIT = 4 << 20, ROOT_SIZE = 1 << (OWNERS_ADDRESS_BITS - OWNERS_ROOT_SHIFT) };

Owners owners;

static uint32_t node_count;

void owners_init(DataOwner *all) {
  owners.all = all;
  owners.root = system_reserve(ROOT_SIZE * sizeof(uint32_t));
  owners.nodes = system_reserve(WORD(NODE_LIMIT) * OWNERS_IN_A_NODE * sizeof(uint32_t));
}

static void store(_Atomic uint32_t *place, uint32_t entry) {
  atomic_store_explicit(place, entry, memory_order_release);
}

static _Atomic uint32_t *node_at(_Atomic uint32_t *place) {
  uint32_t entry = *place;
  if (entry & OWNERS_IS_NODE)
    return &owners.nodes[WORD(entry - OWNERS_IS_NODE) * OWNERS_IN_A_NODE];
  if (node_count == NODE_LIMIT)
    channel_fail("--data can follow heap blocks in at most %d pages", NODE_LIMIT);
  _Atomic uint32_t *node = &owners.nodes[WORD(node_count) * OWNERS_IN_A_NODE];
  for (size_t i = 0; entry && i < OWNERS_IN_A_NODE; i++)
    store(&node[i], entry);
  store(place, OWNERS_IS_NODE | node_count++);
  return node;
}

// The range is relative to the node, each of whose places covers 1 << shift bytes.
static void set_within(_Atomic uint32_t *node, unsigned shift, uint64_t start, uint64_t end,
                       uint32_t entry) {
  uint64_t span = WORD(1) << shift;
  if (shift == OWNERS_GRAIN_BITS) {
    for (uint64_t at = start >> shift; at <= (end - 1) >> shift; at++)
      store(&node[at], entry);
    return;
  }
  for (uint64_t base = start & -span; base < end; base += span) {
    _Atomic uint32_t *place = &node[base >> shift];
    uint64_t from = start > base ? start - base : 0, to = end - base < span ? end - base : span;
    if (to - from == span && !(*place & OWNERS_IS_NODE))
      store(place, entry);
    else if (*place != entry)
      set_within(node_at(place), shift - OWNERS_NODE_BITS, from, to, entry);
  }
}

void owners_set(uint64_t start, uint64_t end, uint32_t entry) {
  if (start < end && end <= WORD(1) << OWNERS_ADDRESS_BITS)
    set_within(owners.root, OWNERS_ROOT_SHIFT, start, end, entry);
}
