// Charges a miss to the data that it was for. Like the simulator, this runs between the program's
// instructions: it uses no vector register, no library and no lock.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>

// What the C library keeps of a thread from its FS base on.
enum { THREAD_CONTROL_BLOCK_SIZE = 2304 };

void misses_charge(ThreadArea *area, uint64_t address, bool is_write, bool missed_last_level);
