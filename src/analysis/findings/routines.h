// The library routines that rules know by name, and what the calls to them cost. A name only says
// where to look: a function of the user's is never one of these, whatever it is called.
#pragma once
#include "analysis/findings/blame.h"

typedef enum {
  ROUTINE_ALLOCATES = 1 << 0,
  ROUTINE_FREES = 1 << 1,
  ROUTINE_RESIZES = 1 << 2,
  ROUTINE_COPIES = 1 << 3,
  ROUTINE_GROWS = 1 << 4, // Gives a container more room.
  ROUTINE_THROWS = 1 << 5,
  ROUTINE_UNWINDS = 1 << 6, // Goes on with a throw, after destructors.
  ROUTINE_HEAP = ROUTINE_ALLOCATES | ROUTINE_FREES | ROUTINE_RESIZES,
} RoutineKind;

// By function: its kind, or 0.
const uint8_t *routines_of_functions(Inquiry *inquiry);

// The same for one inlined call.
uint8_t routine_of_inline(const Inquiry *inquiry, InlineId id);

// Adds each call to a routine of `kinds`, unless one of `outermost_of` makes it.
void routines_add_calls(Inquiry *inquiry, Ledger *ledger, uint8_t kinds, uint8_t outermost_of);

// Those calls alone, by the user's line.
Blames routines_blame(Inquiry *inquiry, uint8_t kinds, uint8_t outermost_of);

// Their inclusive shares, added up: no line can answer for more.
double routines_share(Inquiry *inquiry, uint8_t kinds);
