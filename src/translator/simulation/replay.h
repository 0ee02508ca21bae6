// Simulates in C what a block did. It runs beside the program's vector registers and direction
// flag, so it calls nothing outside its folder.
#pragma once
#include "translator/simulation/probes.h"

// A shortcut is a row of steps, any of which it may leave to replay_step.
typedef struct {
  uint16_t end;        // Of its code, from the shortcut's start.
  uint8_t first_probe; // Among the block's. The next step's tells where its own end.
  bool has_branches;   // It also stands for all the jumps up to the exit.
} Step;

// What a shortcut tells of itself.
typedef struct {
  int32_t start; // Of its code, from here.
  uint32_t first_probe;
  uint8_t executed;
  bool is_taken;     // The last instruction, a jump.
  bool has_target;   // It is in r11, and the program's r11 is saved.
  bool has_borrowed; // rcx and rdx are saved, and rdx is the clock plus the step. Otherwise it has
                     // one.
  Step steps[];
} Steps;

typedef struct {
  const uint8_t *code;
  uint64_t rdx;
} Resumption;

// From switch_replay, which has put the other registers among the simulator's values.
Resumption replay_step(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx,
                       uint64_t r11);

// For a block that stopped after `executed` instructions, and perhaps within the next one.
void replay_interrupted(Thread *thread, BlockId block, uint32_t executed, bool is_within);

// For an instruction that was simulated, and then found to fault.
void replay_take_back(Thread *thread, BlockId block, uint32_t instruction);
