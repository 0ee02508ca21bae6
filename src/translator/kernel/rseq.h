// Restartable sequences. The program's area is registered with the kernel, which
// never finds a thread within the program's critical sections, since their
// translations run instead. It does clear `rseq_cs` whenever it would have aborted
// one. So the last instruction of each runs in a critical section of our own,
// which first aborts if that has happened.
#pragma once
#include "translator/guest/thread.h"
#include "translator/x86/decode.h"

#include <linux/rseq.h>

// Gives up our own libc's registration, to leave room for the program's.
void rseq_init(void);

int64_t rseq_register(Thread *thread, const SystemCall *call);

// The rest need the lock.

// Learns of a section before it runs, where a store may be of its descriptor's
// address. `before` is the instruction before the store, or null.
void rseq_note_store(const Instruction *before, const Instruction *store);

// Learns of one that the thread has entered, if its descriptor was found some other way.
void rseq_note_thread(const Thread *thread);

// Returns null outside every known section.
const struct rseq_cs *rseq_section_at(uint64_t address);

void rseq_forget(uint64_t start, uint64_t end);

// What stands before the code that a section aborts to.
uint32_t rseq_signature(void);
