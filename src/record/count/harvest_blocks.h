// The costs of instructions, and their jumps. An instruction ran as often as its block was left
// after it.
#pragma once
#include "record/count/harvest_state.h"

void harvest_blocks(Harvest *harvest);
