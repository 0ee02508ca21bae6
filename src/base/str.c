#include "base/str.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_TEXT_SIZE = 256 };

int str_compare(Str a, Str b) {
  size_t common = a.size < b.size ? a.size : b.size;
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool str_ends_with(Str str, Str suffix) {
  return suffix.size == 0 ||
         (str.size >= suffix.size &&
          str_equal((Str){str.data + str.size - suffix.size, suffix.size}, suffix));
}

bool str_next_line(Str *text, Str *line) {
  if (!text->size)
    return false;
  size_t end = 0;
  while (end < text->size && text->data[end] != '\n' && text->data[end] != '\r')
    end++;
  *line = (Str){text->data, end};
  Str rest = {text->data + end, text->size - end};
  size_t ending = str_starts_with(rest, STR("\r\n")) ? 2 : rest.size > 0;
  *text = (Str){rest.data + ending, rest.size - ending};
  return true;
}

Str str_copy(Arena *arena, Str str) {
  char *copy = arena_new(arena, str.size + 1, 1);
  if (str.size)
    memcpy(copy, str.data, str.size);
  return (Str){copy, str.size};
}

Str str_format_list(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  char usual[USUAL_TEXT_SIZE];
  int size = vsnprintf(usual, sizeof usual, format, again);
  va_end(again);
  if (size < 0)
    return STR("");
  if (size < USUAL_TEXT_SIZE)
    return str_copy(arena, (Str){usual, (size_t)size});
  char *text = arena_new(arena, (size_t)size + 1, 1);
  vsnprintf(text, (size_t)size + 1, format, arguments);
  return (Str){text, (size_t)size};
}

Str str_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = str_format_list(arena, format, arguments);
  va_end(arguments);
  return text;
}
