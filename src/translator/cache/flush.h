// Starts again with an empty code cache and journal, so that memory stays bounded
// while code comes and goes. The recorder first takes every count so far; open
// frames carry over.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Empties the cache and its tables, and writes the code that blocks share.
void flush_start_cache(void);

// Notes blocks that can no longer run. Needs the lock.
void flush_note_waste(uint32_t blocks);

// These need the lock.
void flush_ask(void);
bool flush_is_due(void);

// How many there have been. Steady for a thread that is inside.
uint32_t flush_count(void);

// With the thread outside translated code, at its `pc`, and without the lock. Puts
// it off if another thread cannot be stopped.
void flush_run(void);
