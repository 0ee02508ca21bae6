// An edge that closes a loop compares its counter with a constant in the code, and leaves for the
// translator when the two are equal. That may take a note, and raises the constant: see watch.h.
// So the notes of a thread that runs alone fall on the same instructions in every run, and their
// number follows the logarithm of its length. Threads share the constant, so the one that is
// furthest on takes the notes.
#pragma once
#include "translator/cache/emit.h"

// These need the lock.
void tripwires_clear(void);

// For when counters start again from zero.
void tripwires_rewind(void);

// Writes the counting of an edge, and its jump to `to`.
void tripwire_write_edge(Count count, EdgeState state, BlockId to);

// Writes the counting of an edge that runs straight into `to`, and returns its aligned start.
// Nothing may run into what is written.
uint8_t *tripwire_write_head(Count count, EdgeState state, BlockId to);

// Without the lock. Returns where the thread goes on.
const uint8_t *tripwire_take(Thread *thread, const Exit *exit);
