// The output of Valgrind's Massif: snapshots of the heap, some with a tree of who holds it.
#pragma once
#include "formats/formats.h"

// It begins as a Cachegrind file does, so ask this first.
bool massif_recognize(Str head);

bool massif_read(Input *input, Profile *profile, Error *error);
