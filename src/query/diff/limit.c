#include "query/diff/limit.h"

#include "base/radix.h"
#include "base/str_ends.h"

enum { MILLION = 1000000, MOST_PERCENT = 100000000 };

static bool parse_percent(Str text, int64_t *millionths) {
  int64_t scale = MILLION;
  bool has_point = false, has_digit = false;
  *millionths = 0;
  for (const char *at = text.data; at < text.data + text.size; at++) {
    if (*at == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (*at < '0' || *at > '9' || *millionths > (int64_t)MOST_PERCENT * MILLION)
      return false;
    has_digit = true;
    scale /= has_point ? DECIMAL : 1;
    *millionths = *millionths * (has_point ? 1 : DECIMAL) + (*at - '0') * scale;
  }
  return has_digit;
}

// The name of one of perf's events may hold "=".
bool limit_parse(Str text, Limit *limit, Error *error) {
  size_t end = text.size;
  while (end && text.data[end - 1] != '=')
    end--;
  *limit = (Limit){str_trim((Str){text.data, end ? end - 1 : 0}),
                   .percent = str_trim((Str){text.data + end, text.size - end})};
  return (limit->name.size && str_take_suffix(&limit->percent, STR("%")) &&
          parse_percent(limit->percent = str_trim(limit->percent), &limit->millionths)) ||
         error_set(error, "a limit is a name and a percentage, as in Ir=2%%, not '%.*s'",
                   STR_ARGS(text));
}

bool limit_is_exceeded(const Limit *limit, int64_t base, int64_t new) {
  __int128 rise = (__int128)new - base, size = base < 0 ? -(__int128)base : base;
  return rise * 100 * MILLION > size * limit->millionths;
}
