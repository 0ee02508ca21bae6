// Symbols.txt of a Very Sleepy capture: what each id in a call stack stands for.
#pragma once
#include "formats/input.h"
#include "formats/stack_rows.h"

typedef struct {
  Profile *profile;
  StackRows *rows;
  Strings ids;
  VEC(LocationId) locations; // By id; unknown for one that is not listed.
} SleepySymbols;

// Takes the next run of anything but blanks off `text`. It is empty at the end.
Str sleepy_next_word(Str *text);

// Gives the next line that is not blank, nor cut off with the archive.
bool sleepy_next_line(Input *input, Str *line);

bool sleepy_read_symbols(SleepySymbols *symbols, Input *input, Error *error);

// An id that is not listed is its own name, with a warning.
LocationId sleepy_locate(SleepySymbols *symbols, Str id);
