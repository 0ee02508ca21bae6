// What the exports that people look at share: text that is safe to draw, figures, and colours.
#pragma once
#include "analysis/graph.h"

enum { PICTURE_MOST_WARNINGS = 4 };

// Valid UTF-8 with spaces for control characters, ending in a NUL. Where it would be more than
// `most_columns` wide, its end gives way to an ellipsis.
Str picture_text(Arena *arena, Str text, size_t most_columns);

// The command or program that was run. May be empty.
Str picture_subject(const Profile *profile);

// Both are in the first event: "1,234 (12.3%)", with a "~" before an estimate, and
// "10,000 instructions (Ir)".
Str picture_cost(Arena *arena, const Graph *graph, int64_t cost, bool is_estimate);
Str picture_total(Arena *arena, const Graph *graph);

// By object, as 0xRRGGBB. They are the viewer's: see viewer/src/colours.ts.
const uint32_t *picture_object_colours(Arena *arena, const Graph *graph);

// Mixes a colour with white. `strength` is from 0 to 1.
uint32_t picture_tint(uint32_t colour, double strength);
