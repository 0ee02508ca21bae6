// Charges the samples of `perf script` to their threads, events and times.
#pragma once
#include "formats/perf_script/line.h"
#include "formats/stack_rows.h"
#include "formats/timeline.h"

// What a heading says, once its line is gone.
typedef struct {
  ThreadId thread;
  EventId event; // 0 if it counts only as a sample.
  int64_t period, time_ns, duration_ns;
  bool has_time, is_dummy;
} ScriptSample;

// Set the first two and zero the rest.
typedef struct {
  StackRows *rows;
  Timeline timeline;
  Values values;
} ScriptSamples;

bool script_samples_describe(ScriptSamples *samples, const Heading *heading, ScriptSample *sample,
                             Error *error);
bool script_samples_add(ScriptSamples *samples, const ScriptSample *sample, StackPlace place,
                        Error *error);
