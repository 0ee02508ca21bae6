// The system calls that change the program's address space.
#pragma once
#include "translator/guest/thread.h"

#define END_OF_USER_SPACE ((WORD(1) << 47) - PAGE_BYTES)

// Lower addresses are left to the heap of a program at a fixed address, and to MAP_32BIT.
enum { LOWEST_OBJECT_ADDRESS = 0x44000000 };

// Suggests an address just below the code cache for an object of `size` bytes, or 0.
// Needs the lock.
uint64_t mappings_place_object(uint64_t size);

// Gives a program at a fixed address its heap right after it, as the kernel would.
// Other programs have the process's own break, which the translator never uses,
// unless the run is repeatable.
void mappings_emulate_break(uint64_t start);
bool mappings_overlap_emulated_heap(uint64_t start, uint64_t end);

// Follows an mprotect that has succeeded. Needs the lock.
void mappings_note_protection(uint64_t start, uint64_t end, int protection);

int64_t mappings_break(Thread *thread, const SystemCall *call);
int64_t mappings_map(Thread *thread, const SystemCall *call);
int64_t mappings_unmap(Thread *thread, const SystemCall *call);
int64_t mappings_protect(Thread *thread, const SystemCall *call);
int64_t mappings_remap(Thread *thread, const SystemCall *call);
int64_t mappings_attach(Thread *thread, const SystemCall *call);
int64_t mappings_lock_all(Thread *thread, const SystemCall *call);
