// Translates the last instruction of a restartable sequence; see kernel/rseq.h.
#pragma once
#include "translator/cache/exits.h"
#include "translator/x86/decode.h"

// `abort` leaves the block just before the instruction. Needs the lock.
void commit_translate(const Instruction *instruction, Exit abort);
