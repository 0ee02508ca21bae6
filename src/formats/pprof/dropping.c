#include "formats/pprof/dropping.h"

#include "base/str_ends.h"

// The patterns were written for an engine that never backtracks.
#define BOUNDED "(*LIMIT_MATCH=20000)"

static GRegex *compile(Str pattern) {
  g_autofree char *whole = g_strdup_printf(BOUNDED "^(?:%.*s)$", STR_ARGS(pattern));
  return g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

Dropping dropping_new(Profile *profile, Str drop, Str keep) {
  if (!drop.size)
    return (Dropping){0};
  Dropping dropping = {compile(drop), keep.size ? compile(keep) : NULL};
  if (!dropping.drop || (keep.size && !dropping.keep)) {
    profile_warn(profile, "the file's pattern of frames to drop is invalid, so all are kept");
    dropping_free(&dropping);
  }
  return dropping;
}

void dropping_free(Dropping *dropping) {
  g_clear_pointer(&dropping->drop, g_regex_unref);
  g_clear_pointer(&dropping->keep, g_regex_unref);
}

// Patterns speak of names without parameters, and without the dot that PowerPC puts first.
static Str bare_name(Str name) {
  const Str anonymous = STR("(anonymous namespace)"), call = STR("operator()");
  str_take_prefix(&name, STR("."));
  size_t end = 0;
  while (end < name.size) {
    Str rest = {name.data + end, name.size - end};
    if (str_starts_with(rest, anonymous))
      end += anonymous.size;
    else if (str_starts_with(rest, call))
      end += call.size;
    else if (*rest.data == '(')
      break;
    else
      end++;
  }
  return (Str){name.data, end};
}

static bool matches(const GRegex *pattern, Str text) {
  return pattern && g_regex_match_full(pattern, text.data, (gssize)text.size, 0, 0, NULL, NULL);
}

bool dropping_matches(const Dropping *dropping, Str function) {
  if (!dropping->drop || !function.size)
    return false;
  Str name = bare_name(function);
  return matches(dropping->drop, name) && !matches(dropping->keep, name);
}
