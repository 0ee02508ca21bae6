// Unpacking 64 GiB takes minutes. So where data grows as no profile does, we look whether enough of
// it follows to pass the limit at that rate.
#pragma once
#include "formats/input_source.h"

#define BOMB_CAUSE "at the rate at which it unpacks, " INPUT_TOO_LARGE

// Zeroed, it is ready.
typedef struct {
  uint64_t unpacked_size, packed_size; // At the last look.
} BombWatch;

// Takes the sizes so far. Returns how many more packed bytes would make the data a bomb, or 0 if
// there is no reason to look.
size_t bomb_watch_margin(BombWatch *watch, uint64_t unpacked_size, uint64_t packed_size);
