// Writes the code that runs the branch predictor on the jumps before an exit.
#pragma once
#include "translator/simulation/probes.h"

// The code changes rax and the flags, and finds an indirect jump's target in r11. `is_taken` is
// of the last of the `executed` instructions.
void prediction_write(const Probe *first, uint32_t executed, bool is_taken);
