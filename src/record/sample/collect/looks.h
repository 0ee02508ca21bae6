// Reads where a waiting thread stands, and what it waits for, without stopping or waking it.
#pragma once
#include "record/sample/collect/roster.h"

// Updates the thread's sight, clocks and blockage, and notes the look if the thread waits.
void looks_take(Roster *roster, Followed *thread);

// For a thread that is still in the wait that was looked at: notes who has its mutex now.
void looks_follow_holder(Roster *roster, Followed *thread, int64_t time_ns);

// Returns 0 unless a thread that is followed holds the mutex.
uint32_t looks_find_holder(Roster *roster, const Followed *thread, uint64_t address);

// Copies as much of a thread's stack as is likely to be needed.
Snapshot *looks_copy_stack(const Followed *thread, const Registers *registers, size_t usual_size);
