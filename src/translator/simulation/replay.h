// Simulates in C what a block did. It runs beside the program's vector registers and direction
// flag, so it calls nothing outside its folder.
#pragma once
#include "translator/simulation/probes.h"
#include "translator/simulation/steps.h"

// From switch_replay, which has put the other registers among the simulator's values.
Resumption replay_step(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx,
                       uint64_t r11);

// For a block that stopped after `executed` instructions, and perhaps within the next one.
void replay_interrupted(Thread *thread, BlockId block, uint32_t executed, bool is_within);

// For an instruction that was simulated, and then found to fault.
void replay_take_back(Thread *thread, BlockId block, uint32_t instruction);
