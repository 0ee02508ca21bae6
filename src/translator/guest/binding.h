// Lazy binding. The first call through a linkage stub jumps to further stubs, then
// to the dynamic loader's resolver, and from there to the real target. It counts
// as two calls from the one site: to the resolver, and to the target. This
// happens once for each symbol, so none of its indirect jumps is ever linked.
// Needs the lock.
#pragma once
#include "translator/cache/exits.h"

bool binding_is_step(const Thread *thread, const Exit *exit, uint64_t target);

// With the exit counted, and the thread's `pc` at its target. Returns where to go
// on, or null for there.
const uint8_t *binding_step(Thread *thread, ExitId id);

void binding_restart(void);
