// What threads noted for the findings, by address in the objects' files, until the profile's rows
// are written and it can be put in their terms.
#pragma once
#include "model/profile.h"
#include "translator/protocol/evidence.h"

typedef struct {
  FunctionId function;
  uint64_t address;
} CodePlace;

// Consecutive instructions, and where they led.
typedef struct {
  uint64_t first, last; // `first` is 0 for the way on from a call through a linkage stub.
  uint64_t next;        // 0 if it is not in the function.
  int64_t count;
} Passage;

// A note, or the end of the thread's counts.
typedef struct {
  uint64_t count; // Of the scan's edge.
  Sighting sightings[MOST_SIGHTINGS];
  size_t passages_end; // They follow those of the moment before. There may be none.
} ScanMoment;

typedef struct {
  NotedCall noted;
  uint32_t moment;
  CodePlace site;
  FunctionId callee;
} MomentCall;

// A scan that costs less than this part of the whole is forgotten.
enum { LEAST_PART_OF_SCAN = 40 };

// One busy edge of a loop.
typedef struct {
  ThreadId thread;
  CodePlace head;
  int64_t cost; // At least.
  VEC(ScanMoment) moments;
  VEC(Passage) passages;
  VEC(MomentCall) calls;
} TallyScan;

typedef struct {
  Transfer row;                        // But for its site.
  CodePlace chain[TRANSFER_DEPTH + 1]; // The system call, and the calls that led to it.
} TallyTransfer;

typedef struct TallyEvidence {
  VEC(TallyScan) scans;
  VEC(TallyTransfer) transfers;
  size_t size; // In bytes, roughly.
  int64_t total;
} TallyEvidence;

// These take null for none. The first gives each thread its new id.
void tally_evidence_renumber(TallyEvidence *evidence, const ThreadId *threads);

// Adds the profile's phases and transfers, once it has its symbols.
void tally_evidence_write(const TallyEvidence *evidence, Profile *profile);

void tally_evidence_free(TallyEvidence *evidence);
