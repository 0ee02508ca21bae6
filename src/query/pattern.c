#include "query/pattern.h"

#include <stdint.h>
#include <string.h>

bool pattern_has_wildcards(Str pattern) {
  return pattern.size &&
         (memchr(pattern.data, '*', pattern.size) || memchr(pattern.data, '?', pattern.size));
}

bool pattern_matches(Str pattern, Str text) {
  size_t at = 0, next = 0;
  size_t after_star = SIZE_MAX, star_end = 0; // Only the latest star ever needs to take more.
  while (next < text.size) {
    if (at < pattern.size && pattern.data[at] == '*') {
      after_star = ++at;
      star_end = next;
    } else if (at < pattern.size &&
               (pattern.data[at] == '?' || pattern.data[at] == text.data[next])) {
      at++;
      next++;
    } else if (after_star != SIZE_MAX) {
      at = after_star;
      next = ++star_end;
    } else {
      return false;
    }
  }
  while (at < pattern.size && pattern.data[at] == '*')
    at++;
  return at == pattern.size;
}

bool pattern_finds(Str pattern, Str text) {
  if (!pattern.size || (text.size && memmem(text.data, text.size, pattern.data, pattern.size)))
    return true;
  return pattern_has_wildcards(pattern) && pattern_matches(pattern, text);
}
