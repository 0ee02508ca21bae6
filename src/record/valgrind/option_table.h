// Every option of Valgrind's core, Callgrind, Cachegrind and Massif, and what becomes of it.
// A test keeps docs/valgrind.md in agreement.
#pragma once
#include "record/valgrind/options.h"

#include <stddef.h>

typedef enum { OPTION_WORKS, OPTION_HARMLESS, OPTION_REFUSED } Treatment;

typedef enum {
  VALUE_UNUSED,
  VALUE_NONE, // Sets a bool.
  VALUE_YES_NO,
  VALUE_NUMBER,
  VALUE_TEXT,
  VALUE_PATTERN, // Added to a list.
} ValueKind;

typedef struct Option {
  const char *name; // A last "N" stands for a number.
  unsigned tools;
  Treatment treatment;
  ValueKind kind;
  size_t field; // Its offset in ValgrindOptions.
  void (*side_effect)(ValgrindOptions *options);
  const char *choices; // "a|b". For a refused option, the values that ask for nothing new.
  const char *reason;  // Why it is refused.
} Option;

extern const Option VALGRIND_OPTIONS[];
extern const size_t VALGRIND_OPTION_COUNT;
