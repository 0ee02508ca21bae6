// Follows threads without perf events: finds new ones in /proc or hears of them from the agent, and
// reads the scheduler's clocks of each.
#pragma once
#include "record/sample/collect/roster.h"

typedef struct {
  int load_fd;             // /proc/loadavg, which ends with the latest id that was given out.
  uint32_t last_id;        // Of those that have been considered.
  bool has_confirmed_last; // It was considered twice.
  size_t next_idle;
  int64_t listed_ns;
} Polling;

Polling polling_start(void);
void polling_free(Polling *polling);

void polling_round(Polling *polling, Roster *roster, bool is_last);

// For a message of a program's or a thread's start or end. Returns the sender if it is followed.
Followed *polling_hear(Roster *roster, const Message *message, Str bytes);
