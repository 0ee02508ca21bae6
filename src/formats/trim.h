// Takes blanks off the ends of a text, and with them a CR that a stray line ending left.
#pragma once
#include "base/str.h"

static inline bool is_trimmed_away(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static inline Str trim_end(Str text) {
  while (text.size && is_trimmed_away(text.data[text.size - 1]))
    text.size--;
  return text;
}

static inline Str trim(Str text) {
  while (text.size && is_trimmed_away(text.data[0]))
    text = (Str){text.data + 1, text.size - 1};
  return trim_end(text);
}
