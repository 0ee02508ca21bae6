// What the agent does around each call that it stands in front of.
#pragma once
#include "preload/frames/hooks.h"
#include "preload/frames/protocol.h"

// Calls `real` with MOST_ARGUMENTS words.
Word calls_make(const Hook *hook, void *real, const Word *arguments);

void calls_mark_frame(void);
void calls_note_missed_hook(void);
