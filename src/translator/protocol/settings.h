// What a run counts, which the recorder fixes before it starts.
#pragma once
#include <stdint.h>

// What is counted beside instructions, in the order of a profile's events.
typedef enum {
  EVENT_NONE,
  EVENT_DR,
  EVENT_DW,
  EVENT_I1MR,
  EVENT_D1MR,
  EVENT_D1MW,
  EVENT_ILMR,
  EVENT_DLMR,
  EVENT_DLMW,
  EVENT_BC,
  EVENT_BCM,
  EVENT_BI,
  EVENT_BIM,
  EVENT_SYS_COUNT,
  EVENT_SYS_TIME,
  EVENT_SYS_CPU_TIME,
  EVENT_KIND_COUNT,
} EventKind;

// Sets of them, a bit for each.
enum {
  CACHE_EVENTS = (2 << EVENT_DLMW) - (1 << EVENT_DR),
  BRANCH_EVENTS = (2 << EVENT_BIM) - (1 << EVENT_BC),
  SYSTEM_CALL_EVENTS = (2 << EVENT_SYS_CPU_TIME) - (1 << EVENT_SYS_COUNT),
};

typedef enum { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_COUNT } CacheName;

// In bytes. The line's size and the number of sets are powers of two.
typedef struct {
  uint64_t size;
  uint32_t ways, line_size;
} CacheShape;

enum { MOST_FIRST_LEVEL_LINES = 1 << 17, MOST_FIRST_LEVEL_SETS = 1 << 14 };

// The tool of Valgrind's whose client requests and switches are honoured.
typedef enum { STAND_IN_NONE, STAND_IN_CALLGRIND, STAND_IN_CACHEGRIND } StandIn;

// When a thread collects: see translator/guest/collection.h.
typedef struct {
  uint32_t starts_off;      // Each thread's own switch.
  uint32_t starts_disabled; // The process's, which only a stand-in has: its instrumentation.
  uint32_t is_only_inside;  // Functions with WATCH_COLLECT. Otherwise they toggle.
  uint32_t includes_spawned;
} CollectionSettings;

typedef struct {
  uint32_t events;
  uint32_t stand_in;
  CollectionSettings collection;
  CacheShape caches[CACHE_COUNT];
  uint32_t counts_modify_as_write; // As Callgrind does. Cachegrind counts it as a read.
  uint32_t follows_data;           // Misses are also charged to the data that they were for.
  uint32_t stack_limit;            // The most call paths to keep apart, or 0 to record none.
  uint32_t is_repeatable;
  uint32_t tells_heap; // To the HeapSession that has this id.
  int32_t heap_session;
  uint64_t output_device, output_folder_inode;
} Settings;

static inline uint32_t settings_follow_allocations(const Settings *settings) {
  return settings->follows_data || settings->tells_heap;
}

// Counters that are kept for each event lie in a row, in the order of the events that are on.
#define EACH_EVENT(event, events)                                                                  \
  for (EventKind event = EVENT_NONE + 1; (events) >> (event); (event)++)                           \
    if ((events) >> (event)&1)

static inline uint32_t event_position(uint32_t events, EventKind event) {
  return (uint32_t)__builtin_popcount(events & ((1U << event) - 1));
}
