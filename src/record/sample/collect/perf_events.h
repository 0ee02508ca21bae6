// Opens perf events, and hands out the records that the kernel writes for them.
//
// Each processor has two rings: one for samples, and one for switches, forks and mappings, which
// large samples must not crowd out.
#pragma once
#include "base/error.h"
#include "formats/perf_data/kernel/record.h"
#include "record/sample/settings.h"

typedef struct PerfEvents PerfEvents;

enum { PERF_OWN_CHILDREN = 0, PERF_ALL_THREADS = -1 };

// Opens the events of a thread and its future descendants; or those of the programs that the
// calling thread will execute; or of all. Sets what the settings say was found out. On failure,
// `*cause` is the error number if perf events as such are not to be had, and otherwise 0.
PerfEvents *perf_events_open(SampleSettings *settings, pid_t thread, int *cause, Error *error);

// For a further thread. Returns 0, or the error number.
int perf_events_add(PerfEvents *events, pid_t thread);

void perf_events_close(PerfEvents *events);

// Both return 0 if the event can be opened, and otherwise the error number.
int perf_events_try(const SampledEvent *event, pid_t thread);
int perf_events_try_clock(pid_t thread, bool includes_kernel);

// `event` is as in a note. The record lasts during the call.
typedef void PerfReceiver(void *context, const Record *record, const Attribute *attribute,
                          uint32_t event);

// Takes the records up to that time. The rings of switches come first.
void perf_events_drain(PerfEvents *events, int64_t until_ns, PerfReceiver *receive, void *context);

// The kernel tells what a ring has lost only with its next record. This finds the kinds of rings
// that have had none since they were full.
void perf_events_find_full(const PerfEvents *events, bool *of_samples, bool *of_switches);

typedef struct {
  uint64_t count;
  double coverage; // Below 1 where it had to share a hardware counter.
} EventTotal;

// Stops all events, and gives those of -e their totals.
void perf_events_stop(PerfEvents *events, EventTotal *totals);
