// The code at an exit that simulates the block up to there. It settles all jumps, and the usual
// case that every line is in its table. Any other step is left to miss.h and replay.h. Needs the
// lock.
#pragma once
#include "translator/cache/emit.h"

// Writes to the hot code, and returns what is saved by then. With SAVED_R11_TOO, r11 is the
// target of the block's last instruction.
Saved shortcut_write(const Exit *exit, EdgeState state);

void shortcut_init(void);
