// Where a repeatable run's memory lies. We choose every address, in a part of the address space
// where the kernel puts nothing by itself. So neither its randomisation, which a container may not
// let us switch off, nor the translator's own mappings move the program's.
//
//   0x0000'4000'0000  MAP_32BIT; then the program, its libraries and the code cache, as in any run
//   0x0010'0000'0000  the heap of a position-independent program, upward
//   0x5540'0000'0000  mappings, downward
//   0x5550'0000'0000  the stack, downward, with the arguments above it
//   0x5555'5555'4000  from here on, the translator
//
// The sanitizers expect a program in these ranges too.
#pragma once
#include "translator/repeatable/repeatable.h"

#define FIXED_HEAP_START UINT64_C(0x1000000000)
#define FIXED_MAPPINGS_END UINT64_C(0x554000000000)
#define FIXED_STACK_POINTER UINT64_C(0x555000000000)

void addresses_init(void);

// Sets room aside, and returns 0 if there is none.
uint64_t addresses_take(uint64_t size);

// Runs mmap, munmap, mremap or shmat.
int64_t addresses_run(Thread *thread, const SystemCall *call, CallRunner *run);

// Says whether a mapping is one that the kernel placed for the translator. Without the lock.
bool addresses_are_foreign(uint64_t start, uint64_t end);
