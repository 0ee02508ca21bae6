// What a perf.data file says of itself: its events, its machine and its binaries. A file has this
// in its header and in "features" after its records; a pipe has it in records of its own.
#pragma once
#include "formats/perf_data/kernel/counters.h"
#include "symbols/process/symbolizer.h"

// Set `symbolizer` and zero the rest. A text that the file lacks is empty.
typedef struct {
  Symbolizer *symbolizer;
  Counters counters;
  Str host, kernel_release, perf_version, architecture, processor;
  VEC(Str) arguments;   // Of perf.
  VEC(Str) event_names; // In the order of the counters, which a pipe may announce later.
  int64_t started_s;
  bool is_split; // Its records go on in data.0, data.1 and so on.
  bool holds_only_totals;
  Arena arena;
} Recording;

// Passes over a feature that it has no use for. Returns false if the feature is damaged.
bool recording_read_feature(Recording *recording, uint64_t feature, Wire wire);

// Takes an entry of the table of tracepoints' names that old files have.
void recording_read_tracepoint_name(Recording *recording, Wire *wire);

// Takes any record that perf itself wrote. The error holds only the cause.
bool recording_read_record(Recording *recording, const Record *record, Error *error);

void recording_free(Recording *recording);
