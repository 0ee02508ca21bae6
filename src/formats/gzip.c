#include "formats/gzip.h"

#include "base/memory.h"

#include <libdeflate.h>

enum { GZIP_LEVEL = 7 };

Str gzip_compress(Arena *arena, Str bytes) {
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
  if (!compressor)
    memory_exhausted();
  size_t room = libdeflate_gzip_compress_bound(compressor, bytes.size);
  char *gzip = arena_new(arena, room, 1);
  size_t size = libdeflate_gzip_compress(compressor, bytes.data, bytes.size, gzip, room);
  libdeflate_free_compressor(compressor);
  return (Str){gzip, size};
}
