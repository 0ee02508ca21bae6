// Writes the pack that wasm/pack.h describes.
#pragma once
#include "formats/quern/integers.h"
#include "query/listing.h"

#include <string.h>

typedef VEC(uint8_t) Pack;

static inline void pack_integer(Pack *pack, uint64_t value) {
  VEC_RESERVE(pack, pack->count + INTEGER_SIZE_LIMIT);
  pack->count = (size_t)(integer_put(pack->items + pack->count, value) - pack->items);
}

static inline void pack_text(Pack *pack, Str text) {
  pack_integer(pack, text.size);
  VEC_RESERVE(pack, pack->count + text.size);
  if (text.size)
    memcpy(pack->items + pack->count, text.data, text.size);
  pack->count += text.size;
}

static inline Str pack_bytes(const Pack *pack) {
  return (Str){(const char *)pack->items, pack->count};
}

void pack_tables(Pack *pack, const Profile *profile);

// Adds every instruction that a listing of the profile can show.
void pack_code(Pack *pack, const Profile *profile, Decoder *decode, void *context);
