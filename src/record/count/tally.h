// Counts gathered from threads as they end, by address in the objects' files.
#pragma once
#include "base/map.h"
#include "model/profile.h"
#include "translator/protocol.h"

typedef struct {
  ThreadId thread;
  FunctionId function;
  uint64_t address;
} TallyPlace;

typedef enum { TALLY_RUN, TALLY_CHARGE, TALLY_JUMP, TALLY_COPY } TallyKind;

typedef struct {
  TallyPlace place;
  int64_t count;
  uint64_t
      detail : 54; // Where a run's instructions are kept, a charge's event, or where a jump goes.
  uint64_t length : 8;
  uint64_t kind : 2;
} TallyEntry;

typedef struct {
  int64_t count, recursive_count;
  int64_t inclusive[EVENT_KIND_COUNT]; // By the profile's event.
} CallCounts;

typedef struct {
  TallyPlace site;
  FunctionId callee;
  int64_t count, recursive_count;
} TallyCall;

typedef struct {
  uint32_t serial;
  bool is_guest;
  bool is_discarded; // By a zero.
} PartOrigin;

// Where a row of the profile's data comes from.
typedef struct {
  OwnerId owner;
  TallyPlace site; // It has no function unless it is a call that allocates.
} TallyDatum;

typedef struct TallyEvidence TallyEvidence;

typedef struct {
  Profile *profile; // Gets its objects, functions, parts and threads as they are met.
  VEC(TallyEntry) entries;
  VEC(uint8_t) instructions; // As in the journal.
  VEC(TallyCall) calls;
  Values call_values;
  size_t width; // The number of events.
  VEC(PartOrigin) part_origins;
  Map functions, parts, threads, merged_entries, call_ids;
  VEC(TallyDatum) data;
  Map data_ids, data_costs;
  Map stack_ids;
  uint32_t stack_limit;
  bool has_merged_stacks, has_cut_cycles;
  TallyEvidence *evidence; // Null until a thread is read.
  uint32_t process_count, first_process_id;
  bool is_merging;      // New entries are added to equal ones, which takes time.
  bool needs_balancing; // Some inclusive costs are not exact.
} Tally;

FunctionId tally_function(Tally *tally, ObjectId object, uint64_t entry);

// Consecutive instructions, each of which ran `count` times.
void tally_add_run(Tally *tally, TallyPlace start, const uint8_t *instructions, size_t length,
                   int64_t count);

// Any other event, or instructions that ran elsewhere on this one's behalf.
void tally_add_charge(Tally *tally, TallyPlace place, EventId event, int64_t count);

void tally_add_jump(Tally *tally, TallyPlace from, uint64_t to, int64_t count);

void tally_add_copy(Tally *tally, TallyPlace place, int64_t bytes);

// A site with no function is where a stack begins.
void tally_add_call(Tally *tally, TallyPlace site, FunctionId callee, const CallCounts *counts);
CallCounts tally_call_counts(const Tally *tally, const TallyCall *call);

void tally_free(Tally *tally);
