#include "query/time_choice.h"

#include "base/amount.h"
#include "base/radix.h"

enum { SECOND_DECIMALS = 9 };

#define DIGITS "0123456789"

bool time_choice_parse(const char *text, int64_t *time_ns) {
  size_t whole_size = strspn(text, DIGITS);
  const char *fraction = text + whole_size + (text[whole_size] == '.');
  size_t fraction_size = strspn(fraction, DIGITS);
  const char *unit = fraction + fraction_size + (fraction[fraction_size] == ' ');
  int64_t place_ns = amount_unit_ns(*unit ? str_from(unit) : STR("s"));
  if (!place_ns || !(whole_size + fraction_size))
    return false;
  __int128 sum = 0;
  for (size_t i = 0; i < whole_size && sum < INT64_MAX; i++)
    sum = sum * DECIMAL + (text[i] - '0');
  sum *= place_ns;
  for (size_t i = 0; i < fraction_size; i++) {
    place_ns /= DECIMAL;
    sum += (__int128)place_ns * (fraction[i] - '0');
  }
  *time_ns = sum < INT64_MAX ? (int64_t)sum : INT64_MAX;
  return true;
}

static bool read_bound(TimeBound bound, int64_t *time_ns, Error *error) {
  return !bound.text || time_choice_parse(bound.text, time_ns) ||
         error_set(error,
                   "%s takes a time from the start of the recording, such as 1.5, 1.5s or 200ms, "
                   "not '%s'",
                   bound.name, bound.text);
}

bool time_choice_read(TimeRange whole, TimeBound from, TimeBound until, TimeRange *range,
                      Error *error) {
  int64_t length_ns = time_range_length_ns(whole), from_ns = 0, until_ns = length_ns;
  if (!read_bound(from, &from_ns, error) || !read_bound(until, &until_ns, error))
    return false;
  AUTO_ARENA Arena arena = {0};
  if (until.text && until_ns <= from_ns)
    return error_set(error, "the range is %s: %s must be later than %s, and %s is not",
                     until_ns < from_ns ? "backward" : "empty", until.name,
                     time_choice_text(&arena, from_ns).data,
                     time_choice_text(&arena, until_ns).data);
  if (from_ns >= length_ns)
    return error_set(error, "the range is empty: %s is %s, but the recording lasts %s", from.name,
                     time_choice_text(&arena, from_ns).data,
                     time_choice_text(&arena, length_ns).data);
  *range = (TimeRange){whole.start_ns + from_ns,
                       until_ns < length_ns ? whole.start_ns + until_ns : whole.end_ns};
  return true;
}

Str time_choice_text(Arena *arena, int64_t time_ns) {
  uint32_t decimals = SECOND_DECIMALS;
  for (; decimals && time_ns % DECIMAL == 0; decimals--)
    time_ns /= DECIMAL;
  return str_format(arena, "%s s", decimal_plain(time_ns, decimals).text);
}
