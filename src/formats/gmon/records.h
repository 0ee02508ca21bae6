// The records of a gmon.out file, laid out as in <sys/gmon_out.h>. Those with one key are added up.
#pragma once
#include "base/map.h"
#include "formats/input.h"

typedef struct {
  uint64_t from, to;
  int64_t value;
} GmonCount;

typedef struct {
  VEC(GmonCount) all;
  Map by_key;
} GmonCounts;

// Zeroed, it is ready.
typedef struct {
  GmonCounts bins;   // The addresses that each covers, and its time.
  GmonCounts arcs;   // Roughly a return address, an address early in the callee, and the calls.
  GmonCounts blocks; // `from` is where a basic block starts.
  int64_t sum;       // Of all values, so that no part of them can overflow.
  size_t histogram_count;
  uint64_t low, high; // Of all histograms.
  uint32_t rate_hz;
  char dimension[16]; // What the histograms count, if not seconds.
} GmonRecords;

bool gmon_recognize(Str head);

// Returns the size of an address if the start of the file shows it, or else 0.
size_t gmon_word_size(Str head);

bool gmon_read_header(Input *input, Error *error);
bool gmon_read_records(Input *input, size_t word_size, GmonRecords *records, Error *error);
void gmon_records_free(GmonRecords *records);
