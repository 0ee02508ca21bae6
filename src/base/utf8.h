// Steps through bytes that ought to be UTF-8.
#pragma once
#include "base/str.h"

#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xfffd, UTF8_INVALID = 0x110000 };

// Removes the first character from `text`, which must not be empty. A byte that begins
// no valid character is removed alone, and gives UTF8_INVALID.
uint32_t utf8_next(Str *text);

// Whether a character would command a terminal or reorder the text around it.
bool utf8_is_control(uint32_t character);
