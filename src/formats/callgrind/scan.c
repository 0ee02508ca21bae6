#include "formats/callgrind/scan.h"

#include <glib.h>
#include <string.h>

#define SYNTAX_ERROR "expected "
enum { QUOTE_LIMIT = 40 };

Str scan_word(Cursor *at, const char *stops) {
  scan_blanks(at);
  Cursor start = *at;
  while (!is_field_end(**at) && !strchr(stops, **at))
    ++*at;
  return (Str){start, (size_t)(*at - start)};
}

Str scan_rest(Cursor *at) {
  scan_blanks(at);
  Str rest = str_from(*at);
  *at += rest.size;
  while (rest.size && is_blank(rest.data[rest.size - 1]))
    rest.size--;
  return rest;
}

bool scan_fail(Cursor at, const char *expected, Error *error) {
  if (!*at)
    return error_set(error, SYNTAX_ERROR "%s, but the line ends", expected);
  char quote[QUOTE_LIMIT + 1] = {0};
  for (size_t i = 0; i < QUOTE_LIMIT && at[i]; i++)
    quote[i] = g_ascii_isprint(at[i]) ? at[i] : '?';
  return error_set(error, SYNTAX_ERROR "%s, but found '%s'", expected, quote);
}

bool scan_error_is_syntax(const Error *error) {
  return g_str_has_prefix(error->message, SYNTAX_ERROR);
}

bool scan_fail_number(Cursor at, const char *expected, Error *error) {
  Cursor digits = at + (*at == '-');
  size_t size = strspn(digits, "0123456789");
  if (size && is_field_end(digits[size]))
    return error_set(error, "the number %.*s overflows 64 bits", MIN((int)size, QUOTE_LIMIT),
                     digits);
  return scan_fail(at, expected, error);
}

bool scan_fail_surplus(size_t limit, Error *error) {
  return error_set(error, "there are more costs than the %zu that the events: line names", limit);
}

bool scan_count(Cursor *at, int64_t *count, Error *error) {
  scan_blanks(at);
  Cursor start = *at;
  uint64_t number;
  if (*start == '-')
    return scan_fail(start, "a count", error);
  if (!scan_number(at, &number) || number > INT64_MAX || !(is_field_end(**at) || **at == '/'))
    return scan_fail_number(start, "a count", error);
  *count = (int64_t)number;
  return true;
}

bool scan_costs(Cursor *cursor, int64_t *costs, size_t limit, size_t *count, Error *error) {
  Cursor at = *cursor;
  size_t found = 0;
  for (; !scan_end(&at); found++) {
    Cursor start = at;
    bool is_negative = scan_char(&at, '-');
    uint64_t number = 0;
    if (!(scan_number(&at, &number) || scan_char(&at, '.')) || number > INT64_MAX ||
        !is_field_end(*at))
      return scan_fail_number(start, "a cost", error);
    if (found == limit)
      return scan_fail_surplus(limit, error);
    costs[found] = is_negative ? -(int64_t)number : (int64_t)number;
  }
  *cursor = at;
  *count = found;
  return true;
}
