#include "base/error.h"

#include "base/str.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

bool error_prefix(Error *error, const char *format, ...) {
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  Str prefix = str_format_list(&arena, format, arguments);
  va_end(arguments);
  Str cause = str_copy(&arena, str_from(error->message));
  return error_set(error, "%s%s", prefix.data, cause.data);
}
