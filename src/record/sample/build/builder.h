// The thread that makes a profile of the collector's notes, as they come.
#pragma once
#include "record/code_files.h"
#include "record/sample/build/books.h"

typedef struct Builder Builder;

// What the samplers did, for the description of the route.
typedef struct {
  int64_t direct_count; // Samples of the route's own sampler.
  int64_t deep_ns;      // CPU time that the agent sampled in place of perf events.
  int64_t borrowed_ns;  // CPU time of threads that have the stacks of others like them.
  bool has_agent;       // In any process.
} Yield;

Builder *builder_start(const SampleSettings *settings, NoteQueue *queue, CodeFiles *files);

// Waits for the last batch to be done with, and frees the builder. `totals` are those of -e.
Profile *builder_finish(Builder *builder, const EventTotal *totals, Yield *yield);
