// Reads the threads' rings, and gives their events to the accountant in the order of their stamps.
#pragma once
#include "record/heap/accountant.h"

typedef struct RingReader RingReader;

// Set the first three and zero the rest.
typedef struct {
  HeapSession *session;
  Accountant *accountant;
  uint32_t first_process_id;
  uint64_t last_base; // The stamp at which the last round began.
  RingReader *readers[HEAP_RING_COUNT];
  uint32_t swept_claims;
  int64_t swept_ns;
} Rings;

// Applies all that is certain to be next, or in the last round all that there is. Returns the most
// words that it took from one ring.
size_t rings_read(Rings *rings, int64_t now_ns, bool is_last);

void rings_free(Rings *rings);
