// The parameters of a request, already decoded. A name may repeat.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "base/vec.h"

typedef struct {
  const char *name, *value;
} Argument;

typedef VEC(Argument) Arguments;

// Returns null if it is absent or empty.
const char *arguments_text(const Arguments *arguments, const char *name);

// Returns all of its values in a list that ends with a null, or null if there is none.
char **arguments_list(Arena *arena, const Arguments *arguments, const char *name);

// Says whether it is present, and not "0".
bool arguments_flag(const Arguments *arguments, const char *name);

// These leave the result alone if the argument is absent, and fail if it is malformed.
bool arguments_count(const Arguments *arguments, const char *name, size_t *count, Error *error);
bool arguments_percent(const Arguments *arguments, const char *name, double *percent, Error *error);
bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      size_t choice_count, size_t *index, Error *error);

// Reads decimal digits and nothing else.
bool arguments_parse_count(const char *text, size_t *count);

// Returns a text that is the same only if the arguments that count are.
Str arguments_join(Arena *arena, const Arguments *arguments, bool (*counts)(const Argument *));
