#include "translator/cache/cache.h"

#include "translator/host/channel.h"
#include "translator/host/limits.h"
#include "translator/host/system.h"

#include <sys/mman.h>

enum {
  HOT_SIZE = 320 * MEBIBYTE,
  COLD_SIZE = 112 * MEBIBYTE,
  DATA_SIZE = 64 * MEBIBYTE,
  CACHE_SIZE = HOT_SIZE + COLD_SIZE + DATA_SIZE,
  LARGEST_BLOCK = 64 * 1024,
  // A huge page is cleared and counted whole, which a small program should not pay for.
  SMALL_PAGES_SIZE = 2 * MEBIBYTE,
};

Cache cache;

static uint8_t *start;
static uint64_t *next_data;
static bool is_asked_to_move;

static void map_cache(uint64_t hint) {
  int64_t memory = SYSTEM_CALL(SYS_mmap, hint, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, WORD(-1));
  if (system_failed(memory))
    channel_fail(
        "cannot map memory for translated code; raise `ulimit -v`, or allow memory that is "
        "both writable and executable");
  start = (uint8_t *)memory;
  system_prefer_huge_pages(start + SMALL_PAGES_SIZE, HOT_SIZE - SMALL_PAGES_SIZE);
  system_prefer_huge_pages(start + HOT_SIZE + SMALL_PAGES_SIZE, COLD_SIZE - SMALL_PAGES_SIZE);
}

void cache_init(void) {
  map_cache(CACHE_PREFERRED_START);
}

void cache_ask_to_move(void) {
  is_asked_to_move = true;
}

void cache_clear(void) {
  if (is_asked_to_move) {
    uint8_t *old = start;
    limits_note_memory(MEMORY_PRIVATE, CACHE_SIZE);
    map_cache(0);
    system_release(old, CACHE_SIZE);
    is_asked_to_move = false;
  }
  system_renew(start, CACHE_SIZE);
  cache.hot.at = start + CACHE_LINE;
  cache.cold.at = start + HOT_SIZE;
  next_data = (uint64_t *)(start + HOT_SIZE + COLD_SIZE);
}

bool cache_is_filling(void) {
  return cache.hot.at > start + HOT_SIZE / 2 || cache.cold.at > start + HOT_SIZE + COLD_SIZE / 2 ||
         (uint8_t *)next_data > start + CACHE_SIZE - DATA_SIZE / 2;
}

uint64_t cache_start(void) {
  return WORD(start);
}

uint64_t cache_end(void) {
  return WORD(start) + CACHE_SIZE;
}

bool cache_overlaps(uint64_t first, uint64_t end) {
  return first < cache_end() && end > cache_start();
}

static _Noreturn void fail_full(void) {
  channel_fail("the program ran more code than the translator's %d MiB can hold",
               CACHE_SIZE / MEBIBYTE);
}

void cache_make_room(void) {
  if (cache.hot.at + LARGEST_BLOCK > start + HOT_SIZE ||
      cache.cold.at + LARGEST_BLOCK > start + HOT_SIZE + COLD_SIZE)
    fail_full();
}

uint64_t *cache_new_data(size_t count) {
  uint64_t *data = next_data;
  next_data += count;
  if ((uint8_t *)next_data > start + CACHE_SIZE)
    fail_full();
  return data;
}

uint64_t *cache_constant(uint64_t value) {
  uint64_t *word = cache_new_data(1);
  *word = value;
  return word;
}

CacheOffset cache_offset(const void *pointer) {
  return (CacheOffset)((const uint8_t *)pointer - start);
}

uint8_t *cache_pointer(CacheOffset offset) {
  return start + offset;
}
