// What a thread notes for the findings while it runs: the part of its area from
// AREA_EVIDENCE_START on. It is cleared with the counters, so it always tells of the same stretch
// of the run as they do. Each row is whole before it is counted.
#pragma once
#include <stdint.h>

// ---- Notes: some counters as they stood when a loop's edge had been taken `count` times ----

// Where one instruction of the loop accesses memory, and how far that moved since the round before.
typedef struct {
  uint64_t address;
  uint64_t stride : 56; // 0 in a row that is not used.
  uint64_t access : 8;  // Which of the round's accesses it is.
} Sighting;

enum { MOST_SIGHTINGS = 3 };

typedef struct {
  uint64_t count;
  uint64_t round_cost; // The fewest instructions seen from one count to the next.
  uint32_t slot;       // The edge's counter.
  uint32_t block;      // Where the edge leads.
  uint32_t calls_end;  // Its rows of calls and exits follow those of the note before.
  uint32_t exits_end;
  Sighting sightings[MOST_SIGHTINGS];
} Note;

// A call on the stack, innermost first. The figures are of those that had returned, less the
// recursive ones.
typedef struct {
  int64_t count, inclusive;
  uint32_t call;
} NotedCall;

// An exit of the loop's function. Either all that were taken are noted, or none.
typedef struct {
  uint64_t exit : 24, count : 40;
} NotedExit;

// ---- Reads and writes, by the calls that led to them ----

enum { TRANSFER_DEPTH = 24 };

typedef struct {
  uint64_t key;
  int64_t count, bytes;
  int64_t small_count; // Those that asked for SMALL_TRANSFER_BYTES or fewer.
  uint64_t address;    // Of the system call instruction.
  uint32_t function;   // That holds it.
  uint32_t is_write;
  uint32_t calls[TRANSFER_DEPTH]; // Innermost first, then zeroes.
} NotedTransfer;

enum {
  NOTE_LIMIT = 1 << 14,
  NOTED_CALL_LIMIT = 1 << 16,
  NOTED_EXIT_LIMIT = 1 << 18,
  NOTED_TRANSFER_LIMIT = 768,
  TRANSFER_BUCKETS = 1024,
};

typedef struct {
  _Atomic uint32_t note_count, transfer_count;
  uint64_t work;                               // What the notes have taken.
  uint16_t transfer_buckets[TRANSFER_BUCKETS]; // Rows of `transfers`, from 1.
  NotedTransfer transfers[NOTED_TRANSFER_LIMIT];
  Note notes[NOTE_LIMIT];
  NotedCall calls[NOTED_CALL_LIMIT];
  NotedExit exits[NOTED_EXIT_LIMIT];
} Evidence;

// A macro, so that code which only handles these rows need not know the rest of the protocol.
#define AREA_EVIDENCE(area) ((Evidence *)((char *)(area) + AREA_EVIDENCE_START))
