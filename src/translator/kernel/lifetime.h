// Under `quern valgrind` a process's files must be whole before it ends, and exec is followed only
// on request. These tell the recorder, and wait for it. Otherwise they do nothing. None may be
// called with the lock.
#pragma once
#include "translator/guest/thread.h"

// Signals must be held. It leaves the thread outside translated code.
void lifetime_announce_end(Thread *thread);

// Says whether this program is to be translated. `arguments` is the guest's list.
bool lifetime_may_follow(const char *path, uint64_t arguments);

void lifetime_announce_exec(void);
