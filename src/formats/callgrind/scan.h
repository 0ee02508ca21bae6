// Scans the words, counts and costs on a line of a Callgrind file.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "formats/text_cursor.h"

#include <stdint.h>

// Skips blanks, and tells whether only a comment or nothing is left.
static inline bool scan_end(Cursor *at) {
  scan_blanks(at);
  return **at == '\0' || **at == '#';
}

// Skips blanks, and returns what stands before the next blank or character of `stops`.
Str scan_word(Cursor *at, const char *stops);

// Returns the rest of the line, less the blanks around it.
Str scan_rest(Cursor *at);

// Sets an error that says what was expected and quotes what is there; returns false.
bool scan_fail(Cursor at, const char *expected, Error *error);

// Likewise, but says so where a number is only too large.
bool scan_fail_number(Cursor at, const char *expected, Error *error);
bool scan_fail_surplus(size_t limit, Error *error);

// Whether the error came from scan_fail().
bool scan_error_is_syntax(const Error *error);

static inline bool is_field_end(char c) {
  return c == '\0' || is_blank(c);
}

// A number from 0 to INT64_MAX, after any blanks.
bool scan_count(Cursor *at, int64_t *count, Error *error);

// The costs that end a line: at most `limit`, each a signed number, or "." for zero.
bool scan_costs(Cursor *at, int64_t *costs, size_t limit, size_t *count, Error *error);
