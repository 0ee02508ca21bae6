// Counts gathered from threads as they end, by address in the objects' files.
// Threads are kept apart up to a limit; later ones are added together by program,
// so that memory stays bounded however many come and go.
#pragma once
#include "base/map.h"
#include "model/profile.h"

enum { TALLY_THREAD_LIMIT = 1000, TALLY_INSTRUCTION_LIMIT = 8 * 1000 * 1000 };

typedef struct {
  ThreadId thread;
  FunctionId function;
  uint64_t address;
} TallyPlace;

typedef enum { TALLY_RUN, TALLY_CHARGE, TALLY_JUMP } TallyKind;

typedef struct {
  TallyPlace place;
  int64_t count;
  uint64_t detail : 54; // Where a run's instructions are kept, or where a jump goes.
  uint64_t length : 8;
  uint64_t kind : 2;
} TallyEntry;

typedef struct {
  int64_t count, recursive_count, inclusive;
} CallCounts;

typedef struct {
  TallyPlace site;
  FunctionId callee;
  CallCounts counts;
} TallyCall;

typedef struct {
  Profile *profile; // Gets its objects, functions, parts and threads as they are met.
  VEC(TallyEntry) entries;
  VEC(uint8_t) instructions; // As in the journal.
  VEC(TallyCall) calls;
  Map functions, parts, merged_threads, merged_entries, call_ids;
  uint32_t process_count;
  bool is_merging;
} Tally;

typedef struct {
  uint32_t serial; // Tells apart the programs that one process runs in turn.
  uint32_t process_id, parent_process_id, number;
  Str command, name;
  bool is_cut_short;
} TallyThread;

ThreadId tally_thread(Tally *tally, const TallyThread *thread);
FunctionId tally_function(Tally *tally, ObjectId object, uint64_t entry);

// Consecutive instructions, each of which ran `count` times.
void tally_add_run(Tally *tally, TallyPlace start, const uint8_t *instructions, size_t length,
                   int64_t count);

// Instructions that ran elsewhere on this one's behalf.
void tally_add_charge(Tally *tally, TallyPlace place, int64_t count);

void tally_add_jump(Tally *tally, TallyPlace from, uint64_t to, int64_t count);

// A site with no function is where a stack begins.
void tally_add_call(Tally *tally, TallyPlace site, FunctionId callee, CallCounts counts);

void tally_free(Tally *tally);
