// Simulates in C what a block did. It runs beside the program's vector registers and direction
// flag, so it calls nothing outside its folder.
#pragma once
#include "translator/simulation/probes.h"

// How a block was left. A shortcut passes this as a constant.
typedef union {
  struct {
    uint32_t first_probe : 23;
    uint32_t executed : 6;
    bool is_taken : 1;     // By the last instruction, a jump.
    bool has_target : 1;   // It is in r11, and the program's r11 is saved.
    bool has_borrowed : 1; // rcx and rdx are saved, and rdx tells how far the shortcut came.
  };
  int32_t word;
} Leaving;

// From switch_replay, with the registers as the shortcut had them. The shortcut then adds the
// events that every run has.
void replay_for_shortcut(ThreadArea *area, uint64_t rcx, uint64_t rdx, uint64_t r11);

// For a block that stopped after `executed` instructions, and perhaps within the next one.
void replay_interrupted(Thread *thread, BlockId block, uint32_t executed, bool is_within);

// For an instruction that was simulated, and then found to fault.
void replay_take_back(Thread *thread, BlockId block, uint32_t instruction);
