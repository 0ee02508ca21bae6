#include "api/arguments.h"

#include "base/radix.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

const char *arguments_text(const Arguments *arguments, const char *name) {
  VEC_EACH (argument, arguments)
    if (!strcmp(argument->name, name) && *argument->value)
      return argument->value;
  return NULL;
}

char **arguments_list(Arena *arena, const Arguments *arguments, const char *name) {
  char **list = arena_new(arena, arguments->count + 1, sizeof *list);
  size_t count = 0;
  VEC_EACH (argument, arguments)
    if (!strcmp(argument->name, name) && *argument->value)
      list[count++] = (char *)argument->value;
  return count ? list : NULL;
}

bool arguments_flag(const Arguments *arguments, const char *name) {
  const char *text = arguments_text(arguments, name);
  return text && strcmp(text, "0");
}

bool arguments_parse_count(const char *text, size_t *count) {
  char *end;
  errno = 0;
  *count = strtoul(text, &end, DECIMAL);
  return isdigit((unsigned char)*text) && !*end && !errno;
}

bool arguments_count(const Arguments *arguments, const char *name, size_t *count, Error *error) {
  const char *text = arguments_text(arguments, name);
  return !text || arguments_parse_count(text, count) ||
         error_set(error, "%s must be a whole number, not '%s'", name, text);
}

bool arguments_percent(const Arguments *arguments, const char *name, double *percent,
                       Error *error) {
  const char *text = arguments_text(arguments, name);
  if (!text)
    return true;
  char *end;
  *percent = strtod(text, &end);
  return (!*end && *percent >= 0 && *percent <= 100) ||
         error_set(error, "%s must be from 0 to 100, not '%s'", name, text);
}

bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      size_t choice_count, size_t *index, Error *error) {
  const char *text = arguments_text(arguments, name);
  for (size_t i = 0; text && i < choice_count; i++)
    if (!strcmp(text, choices[i])) {
      *index = i;
      return true;
    }
  return !text || error_set(error, "%s cannot be '%s'", name, text);
}

Str arguments_join(Arena *arena, const Arguments *arguments, bool (*counts)(const Argument *)) {
  size_t size = 0;
  VEC_EACH (argument, arguments)
    size += strlen(argument->name) + strlen(argument->value) + 2;
  char *start = arena_new(arena, size, 1), *end = start;
  VEC_EACH (argument, arguments)
    if (counts(argument))
      end = stpcpy(stpcpy(end, argument->name) + 1, argument->value) + 1;
  return (Str){start, (size_t)(end - start)};
}
