// What `quern diff` prints for people: the verdict, and then the functions and lines that explain
// it.
#pragma once
#include "query/diff/verdict.h"
#include "query/source_text.h"
#include "terminal/terminal.h"

// `top` is the most rows of each table; SIZE_MAX also shows changes that are next to nothing.
void diff_print(Terminal *terminal, const DiffVerdict *verdict,
                SourceText *const sources[SIDE_COUNT], size_t top);
