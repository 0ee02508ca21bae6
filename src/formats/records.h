// A trace's events may come in any order. This sorts them in bounded memory: what does not fit goes
// to a nameless temporary file in sorted runs, which are merged as they are read.
#pragma once
#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>
#include <stdio.h>

// Sorted by group, then time, then the longest first, then `serial`.
typedef struct {
  int64_t time_ns, duration_ns;
  uint64_t serial; // Its place in the file.
  uint32_t group, name;
} Record;

typedef struct RecordRun RecordRun;

// Zeroed, it is ready. Add all records, start, and then take them.
typedef struct {
  size_t run_size; // 0 for the usual size.
  VEC(Record) held;
  size_t next_held;
  FILE *file;
  uint64_t written;
  VEC(RecordRun) runs; // A heap, by their next records.
  int failure;         // An errno.
} Records;

void records_free(Records *records);
void records_add(Records *records, Record record);
void records_start(Records *records);

// Returns the next record, or null. It holds until one is taken.
const Record *records_peek(const Records *records);

// Takes the next record, unless that is of another group.
bool records_take(Records *records, uint32_t group, Record *record);

// A failure of the file looks like the end of the records.
bool records_check(const Records *records, Error *error);
