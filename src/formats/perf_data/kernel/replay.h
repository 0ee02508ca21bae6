// Builds a profile from the kernel's records, given in the order of their times. It knows nothing
// of where they come from, be it a file or a ring buffer.
#pragma once
#include "formats/perf_data/kernel/counters.h"
#include "symbols/process/symbolizer.h"

typedef struct Replay Replay;

// Counters may still be added and named, up to their first sample.
Replay *replay_new(Profile *profile, Counters *counters, Symbolizer *symbolizer);
void replay_free(Replay *replay);

// As `uname -m` prints it. Until it is set, it is this machine's. The text must last.
void replay_set_architecture(Replay *replay, const char *architecture);

// Passes over a type of record that it has no use for. Errors hold only the cause.
bool replay_record(Replay *replay, const Record *record, Error *error);

// Completes the profile, with its symbols, and warns of what was lost.
bool replay_finish(Replay *replay, Error *error);
