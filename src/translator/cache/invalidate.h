// Retires the translations of code that is about to go or change. Needs the lock, and
// that no other thread is running them.
#pragma once
#include "translator/host/journal.h"

void invalidate_block(BlockId id);
void invalidate_range(uint64_t start, uint64_t end);
