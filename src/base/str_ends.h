// Taking things off the ends of a text.
#pragma once
#include "base/str.h"

// ASCII's white space, whatever the locale.
static inline bool str_is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline Str str_trim_start(Str text) {
  while (text.size && str_is_space(text.data[0]))
    text = (Str){text.data + 1, text.size - 1};
  return text;
}

static inline Str str_trim_end(Str text) {
  while (text.size && str_is_space(text.data[text.size - 1]))
    text.size--;
  return text;
}

static inline Str str_trim(Str text) {
  return str_trim_end(str_trim_start(text));
}

// These two leave the text alone and return false, if it does not have that end.
static inline bool str_take_prefix(Str *text, Str prefix) {
  if (!str_starts_with(*text, prefix))
    return false;
  *text = (Str){text->data + prefix.size, text->size - prefix.size};
  return true;
}

static inline bool str_take_suffix(Str *text, Str suffix) {
  if (!str_ends_with(*text, suffix))
    return false;
  text->size -= suffix.size;
  return true;
}
