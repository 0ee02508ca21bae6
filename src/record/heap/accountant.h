// Applies the events of all threads, given in their one order, to the profile.
#pragma once
#include "record/code_files.h"
#include "record/heap/mapped.h"
#include "record/heap/pools.h"

#define NO_ALLOCATOR_REASON                                                                        \
  "it is static, and has no symbol named malloc; it is stripped, or keeps its own heap as Go does"

// One program in one process.
typedef struct {
  uint32_t id;
  PartId part;
  int exit_fd; // Readable once the process has ended; -1 if it had by the time it was announced.
  bool has_ended;
  uint32_t thread_count, writer_count;
  Blocks blocks;
  Pools *pools; // Null until it marks one.
  MappedRanges mapped;
} HeapProcess;

// A thread, as the owner of a ring. Set the ids and zero the rest.
typedef struct {
  uint32_t process_id, thread_id;
  HeapProcess *process; // Null before its first event.
  ThreadId thread;
  AllocationTrail trail;
  AccountId known[HEAP_KNOWN_STACKS]; // Each plus one.
} HeapWriter;

typedef struct {
  HeapBooks books;
  CodeFiles *files;
  VEC(HeapProcess *) processes; // Those that have not ended.
} Accountant;

// The observer may be null. Perf maps from before `since_s` are of other processes.
void accountant_open(Accountant *accountant, const HeapObserver *observer, int64_t since_s);

// Applies the event at `words`, and returns its size in words.
size_t accountant_apply(Accountant *accountant, HeapWriter *writer, const uint64_t *words);

// What it still holds is leaked.
void accountant_end_process(Accountant *accountant, HeapProcess *process);

void accountant_dismiss(HeapWriter *writer);

// Completes the profile, and hands it over. Leaks that match the patterns are set apart.
Profile *accountant_close(Accountant *accountant, const Str *patterns, size_t pattern_count);
