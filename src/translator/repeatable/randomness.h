// The random numbers of a repeatable run, which are no secret. Each thread has a stream of its
// own, seeded from its parent's.
#pragma once
#include "translator/guest/thread.h"

void random_init(uint64_t state);

// `thread` is null while the program is being loaded.
uint64_t random_next(Thread *thread);

// getrandom.
int64_t random_get(Thread *thread, const SystemCall *call);

// Any call that reads a descriptor, for a random device.
int64_t random_read(Thread *thread, const SystemCall *call);
