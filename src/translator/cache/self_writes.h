// Generated code is compared with its translation only on entering a block, so a
// block must end after a store that may have changed the rest of it. Ending every
// block at every store would cripple a JIT: this picks the functions that need it.
#pragma once
#include "translator/cache/draft.h"

// For the draft's last instruction. Needs the lock.
bool self_writes_end_block(const Draft *draft, Function *function);
