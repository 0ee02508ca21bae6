// Applies the events of all threads, given in their one order, to the profile.
#pragma once
#include "preload/heap/protocol.h"
#include "record/heap/blocks.h"
#include "record/heap/sites.h"
#include "record/sample/code_files.h"

// One program in one process.
typedef struct {
  uint32_t id;
  PartId part;
  int exit_fd; // Readable once the process has ended; -1 if it had by the time it was announced.
  bool has_ended;
  uint32_t thread_count, writer_count;
  Blocks blocks;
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
  AllocationSites sites;
  CodeFiles *files;
  VEC(HeapProcess *) processes;    // Those that have not ended.
  VEC(uint32_t) allocation_counts; // By thread.
  uint64_t unseen_frees;
  bool is_damaged; // The program wrote over the rings.
} Accountant;

void accountant_open(Accountant *accountant);

// Applies the event at `words`, and returns its size in words.
size_t accountant_apply(Accountant *accountant, HeapWriter *writer, const uint64_t *words);

// What it still holds is leaked.
void accountant_end_process(Accountant *accountant, HeapProcess *process);

void accountant_dismiss(HeapWriter *writer);

// Completes the profile, and hands it over. Leaks that match the patterns are set apart.
Profile *accountant_close(Accountant *accountant, const Str *patterns, size_t pattern_count);
