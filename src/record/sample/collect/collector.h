// The thread that keeps up with the program: every few milliseconds it empties the kernel's and the
// agent's buffers, looks at the threads that wait, and passes notes on to the builder.
#pragma once
#include "record/sample/collect/agent_link.h"
#include "record/sample/collect/dodgers.h"
#include "record/sample/collect/perf_events.h"
#include "record/sample/collect/polling.h"

// Set the roster's first fields, `perf` and `agent`, and zero the rest.
typedef struct {
  Roster roster;
  PerfEvents *perf; // Both may be null.
  AgentLink *agent;
  Polling polling;
  Dodgers dodgers;
  pid_t child;
  GThread *thread;
  GMutex lock;
  GCond stop_request;
  bool must_stop;
} Collector;

// Before the program is started.
void collector_prepare(Collector *collector);

// For a program that has just been started, no earlier than `start_ns`.
void collector_follow_child(Collector *collector, pid_t child, int64_t start_ns);

// Follows a running thread's process and its descendants. That thread has its perf events already.
bool collector_attach(Collector *collector, pid_t first_thread, Error *error);

void collector_start(Collector *collector);

// Sends the last batch, whose horizon is the end of the recording.
void collector_stop(Collector *collector);

void collector_free(Collector *collector);
