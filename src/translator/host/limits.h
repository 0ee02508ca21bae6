// The limits on memory that a program sets for itself, RLIMIT_AS and RLIMIT_DATA. It sees
// what it set, while the kernel's soft limit is higher by what the translator has mapped.
#pragma once
#include "translator/host/system.h"

#include <sys/resource.h>

typedef enum { MEMORY_PRIVATE, MEMORY_SHARED } MemoryKind;

// Indexed by the kind of memory that each is the first to count. Where the soft
// limit is RLIM_INFINITY, the kernel's is shown as it is.
typedef struct {
  struct rlimit of[MEMORY_SHARED + 1];
} Limits;

// Call before mapping memory of our own, and with a negative size after unmapping it.
void limits_note_memory(MemoryKind kind, int64_t size);

// Takes over the limits from before exec, once the translator has all that it starts with.
void limits_adopt(const Limits *inherited);
const Limits *limits_get(void);

// Says whether the kernel's limits would let another translator start.
bool limits_fit_translator(void);

// Around the exec of a program that runs natively: gives the kernel the program's own
// soft limits, and then ours again.
void limits_expose(void);
void limits_install(void);

// getrlimit, setrlimit or prlimit64.
int64_t limits_run(const SystemCall *call);
