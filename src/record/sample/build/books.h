// The profile while it is being recorded. All cost goes into its table of samples, with a PathId
// for a stack; the other tables of cost follow from that at the end.
#pragma once
#include "formats/timeline.h"
#include "record/sample/build/brief_lives.h"
#include "record/sample/build/locks.h"
#include "record/sample/collect/perf_events.h"

enum { EVENT_SAMPLES, EVENT_CPU, EVENT_OFF_CPU, FIRST_CHOSEN_EVENT };

typedef struct Books {
  const SampleSettings *settings;
  Profile *profile;
  Symbolizer *symbolizer;
  StackRows *rows;
  Timeline timeline;
  Paths paths;
  Locks locks;
  BriefLives brief_lives;
} Books;

typedef struct {
  ThreadId thread;
  PathId path;
  int64_t start_ns;
  EventId event;
  int64_t value;
  int64_t sample_count;
} Charge;

// `books` must not move.
void books_open(Books *books, const SampleSettings *settings);

void books_charge(Books *books, Charge charge);

// Does nothing unless they are wanted.
void books_charge_wakeups(Books *books, ThreadId thread, PathId path, int64_t time_ns,
                          int64_t count);

// Makes the samples of the events of -e add up to what their counters say. Each event's last period
// is never sampled, and one that shared a hardware counter was counted only part of the time.
void books_reconcile(Books *books, const EventTotal *totals);

// Completes the profile, and hands it over.
Profile *books_close(Books *books);
