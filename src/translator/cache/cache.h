// The memory that translated code lives in: a hot part, a cold part for stubs and
// rare paths, and data within reach of both. Writing needs the lock.
#pragma once
#include "translator/x86/encode.h"

// The cache goes here if it can, with the program's code just below, so that
// addresses fit in 32 bits and RIP-relative operands stay in reach.
enum { CACHE_PREFERRED_START = 0x60000000 };

typedef struct {
  Code hot, cold;
} Cache;

extern Cache cache;

void cache_init(void);
void cache_clear(void);
// The next cache_clear then leaves these addresses to the program.
void cache_ask_to_move(void);
bool cache_is_filling(void);

uint64_t cache_start(void);
uint64_t cache_end(void);
bool cache_overlaps(uint64_t start, uint64_t end);

// Ensures room for one block or edge, in both parts.
void cache_make_room(void);

// Returns zeroed words.
uint64_t *cache_new_data(size_t count);

// Returns a word near the code that holds `value`.
uint64_t *cache_constant(uint64_t value);

// Places in the cache, in half the space of a pointer. 0 is no place.
typedef uint32_t CacheOffset;
CacheOffset cache_offset(const void *pointer);
uint8_t *cache_pointer(CacheOffset offset);
