// Which owner each address has: a tree over the address space, down to eight bytes. Changes need
// the lock. Looking needs none, as a node is filled before it is linked and is never taken away.
#pragma once
#include "translator/protocol.h"

enum {
  OWNERS_GRAIN_BITS = 3,
  OWNERS_NODE_BITS = 9,
  OWNERS_ROOT_SHIFT = OWNERS_GRAIN_BITS + 3 * OWNERS_NODE_BITS,
  OWNERS_ADDRESS_BITS = 47,
  OWNERS_IN_A_NODE = 1 << OWNERS_NODE_BITS,
};

// An entry is an owner, or with one of these bits a node or an OwnedImage.
enum { OWNERS_IS_NODE = 1 << 30, OWNERS_IS_IMAGE = 1 << 29 };

// An object's symbols need not be aligned, so they are searched instead.
typedef struct {
  uint64_t bias;
  OwnerId whole; // Its variables follow this one, in order of address.
  uint32_t variable_count;
} OwnedImage;

typedef struct {
  _Atomic uint32_t *root, *nodes;
  OwnedImage *images; // By ImageId.
  DataOwner *all;     // The session's.
  uint64_t thread_local_size;
} Owners;

extern Owners owners;

void owners_init(DataOwner *all);
void owners_set(uint64_t start, uint64_t end, uint32_t entry);

static inline uint32_t owners_get(uint64_t address) {
  if (address >> OWNERS_ADDRESS_BITS)
    return OWNER_OTHER;
  uint32_t entry = owners.root[address >> OWNERS_ROOT_SHIFT];
  for (unsigned shift = OWNERS_ROOT_SHIFT; entry & OWNERS_IS_NODE;) {
    shift -= OWNERS_NODE_BITS;
    entry = owners.nodes[(entry - OWNERS_IS_NODE) * OWNERS_IN_A_NODE +
                         (address >> shift) % OWNERS_IN_A_NODE];
  }
  return entry;
}
