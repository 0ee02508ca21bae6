#include "query/pattern.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

bool pattern_has_wildcards(Str pattern) {
  return pattern.size &&
         (memchr(pattern.data, '*', pattern.size) || memchr(pattern.data, '?', pattern.size));
}

static bool fits(char wanted, char found, bool is_search) {
  return wanted == '?' || wanted == found ||
         (is_search && tolower((unsigned char)wanted) == tolower((unsigned char)found));
}

// A search acts as if the pattern began and ended with a star.
static bool match(Str pattern, Str text, bool is_search) {
  size_t at = 0, next = 0;
  // Only the latest star ever needs to take more.
  size_t after_star = is_search ? 0 : SIZE_MAX, star_end = 0;
  while (next < text.size && !(is_search && at == pattern.size)) {
    if (at < pattern.size && pattern.data[at] == '*') {
      after_star = ++at;
      star_end = next;
    } else if (at < pattern.size && fits(pattern.data[at], text.data[next], is_search)) {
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

bool pattern_matches(Str pattern, Str text) {
  return match(pattern, text, false);
}

bool pattern_searches(Str pattern, Str text) {
  return match(pattern, text, true);
}

bool pattern_finds(Str pattern, Str text) {
  if (!pattern.size || (text.size && memmem(text.data, text.size, pattern.data, pattern.size)))
    return true;
  return pattern_has_wildcards(pattern) && pattern_matches(pattern, text);
}
