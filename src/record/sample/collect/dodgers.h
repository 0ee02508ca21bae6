// On a crowded processor a thread's turn starts at a tick, and if it reads its CPU clock it is made
// to yield before the next. Its timer then never fires. So the collector moves to that processor,
// where its own wakings start turns at any moment.
#pragma once
#include "record/sample/collect/roster.h"

#include <sched.h>

// Zeroed, it is ready.
typedef struct {
  cpu_set_t home;
  int64_t stay_until_ns; // 0 while at home.
} Dodgers;

// On the collector's thread, after a round of polling.
void dodgers_visit(Dodgers *dodgers, Roster *roster, int64_t now_ns);
