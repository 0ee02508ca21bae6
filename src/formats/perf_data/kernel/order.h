// Puts the records of several ring buffers into the order of their times, in bounded memory.
//
// A round is one pass over all the buffers. A record may be older than some of the round before
// its own, but none is older than all of that round's, so the end of a round releases what is no
// newer than the newest record of the one before.
#pragma once
#include "base/vec.h"
#include "formats/perf_data/kernel/record.h"

// Where rounds are missing or huge, the older half is released at this size.
enum { ORDER_BYTES_LIMIT = 256 << 20 };

typedef struct {
  uint64_t time_ns;
  uint32_t file; // With the offset, the caller's way to say where a damaged record was.
  uint64_t offset;
  Record record;
  bool is_lasting; // Its bytes stay where they are, so they need no copy.
} TimedRecord;

typedef struct HeldRecord HeldRecord;

// Returns false to stop.
typedef bool RecordReceiver(void *context, const TimedRecord *timed);

// Set the first two fields and zero the rest.
typedef struct {
  RecordReceiver *receive;
  void *context;
  VEC(HeldRecord *) heap; // The oldest is first.
  size_t held_bytes;
  uint64_t arrivals;
  uint64_t newest_ns, newest_of_last_round_ns;
} Order;

// These return false if the receiver did. A record that has no time is passed on at once.
bool order_add(Order *order, const TimedRecord *timed);
bool order_end_round(Order *order);
bool order_release_all(Order *order);

void order_free(Order *order);
