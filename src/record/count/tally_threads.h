// The profile's parts and threads. Threads are kept apart up to a limit; later ones are added
// together by program, so that memory stays bounded however many come and go.
#pragma once
#include "record/count/tally.h"

typedef struct {
  uint32_t serial;  // Of its journal: tells apart the programs that one process runs in turn.
  uint32_t stretch; // How many dumps and zeroes came before.
  uint32_t process_id, parent_process_id, number;
  Str command, name;
  bool is_guest;    // Another process in the journal's memory, such as a vfork child.
  bool is_repeated; // It is read more than once, and each time goes to the same row.
  bool is_split;    // Its process has had a dump or a zero, so its parts stay its own.
  bool is_cut_short;
} TallyThread;

// Both make the tally ready for the thread's entries.
ThreadId tally_thread(Tally *tally, const TallyThread *thread);
void tally_resume_thread(Tally *tally, ThreadId thread);

// Rows are added as threads end. This puts them in the order in which they began, and
// drops the discarded parts, after which the tally takes no more.
void tally_order_threads(Tally *tally);
