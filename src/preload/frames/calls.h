// What the agent does around each call that it stands in front of.
#pragma once
#include "preload/frames/hooks.h"
#include "preload/frames/protocol.h"

// Calls `real` with MOST_ARGUMENTS words.
Word calls_make(const Hook *hook, void *real, const Word *arguments);

// The same, quicker, for the calls that come by the thousand. None has more than seven arguments.
#define DRAW_ARGUMENTS(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6]
Word calls_draw(Word a, Word b, Word c, Word d, Word e, Word f, Word g, void *real);

void calls_mark_frame(void);
void calls_note_missed_hook(void);
