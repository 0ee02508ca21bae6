// Which line of a file's new text each line of its old text has become. Indentation does not count,
// moved blocks are followed, and a run of lines that was edited in place keeps its partners.
#pragma once
#include "base/str.h"
#include "query/diff/unique.h"

// The items are line numbers. Item 0 and the last stand for the two ends.
Partners line_map_new(Arena *arena, Str base, Str new);
