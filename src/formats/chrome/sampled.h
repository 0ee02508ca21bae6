// The sampled stacks that a trace may hold: V8's CPU profiles, each with its own tree of nodes, and
// the trace's `samples`, which share the tree of `stackFrames`. A sample lasts until the next.
#pragma once
#include "formats/chrome/trace.h"

typedef uint32_t SeriesId;
typedef struct SampleNode SampleNode;

// In place of a series, it names the tree of `stackFrames`.
#define SHARED_TREE UINT32_MAX

typedef struct {
  LaneId lane;
  SeriesId tree;
  int64_t start_ns;   // Its samples' times count from here.
  int64_t elapsed_ns; // The sum of V8's deltas so far.
} Series;

// Zeroed, with `trace` set, it is ready.
typedef struct {
  Trace *trace;
  Map series_ids, node_ids;
  VEC(Series) series;
  VEC(SampleNode) nodes;
  Records samples; // By series. A name is a row of `nodes`.
} Sampled;

void sampled_free(Sampled *sampled);

// A V8 profile is known by its id within the process. It is of the first lane that it was seen on.
SeriesId sampled_profile(Sampled *sampled, LaneId lane, StringId id);
SeriesId sampled_lane(Sampled *sampled, LaneId lane);

// Nodes, their parents and samples may come in any order.
void sampled_define(Sampled *sampled, SeriesId tree, StringId node, const NamedFrame *frame);
void sampled_link(Sampled *sampled, SeriesId tree, StringId parent, StringId child);
void sampled_add(Sampled *sampled, SeriesId series, StringId node, int64_t time_ns);

// `event` must be the profile's last.
bool sampled_run(Sampled *sampled, EventId event, bool is_beside_spans, Error *error);
