// Why a thread waits, from the system call that it is in.
#pragma once
#include "record/sample/notes.h"

// Sets all but the holder and the turns.
Blockage cause_of_call(const Machine *machine, long number,
                       const uint64_t arguments[SYSTEM_CALL_ARGUMENTS]);
