// A borrowed run of bytes. It need not end in NUL or be valid UTF-8.
#pragma once
#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
  const char *data;
  size_t size;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})

// The two arguments that "%.*s" takes.
#define STR_ARGS(str) (int)(str).size, (str).data

// Null gives the empty string.
static inline Str str_from(const char *text) {
  return text ? (Str){text, strlen(text)} : STR("");
}

// These are inline so that a comparison with a literal needs no call.
static inline bool str_equal(Str a, Str b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_starts_with(Str str, Str prefix) {
  return str.size >= prefix.size && str_equal((Str){str.data, prefix.size}, prefix);
}

int str_compare(Str a, Str b);
bool str_ends_with(Str str, Str suffix);

// Takes the first line off `text`, without its ending. Compilers end a line at LF, CR LF or a lone
// CR. Returns false if nothing is left.
bool str_next_line(Str *text, Str *line);

// These two end their result with a NUL that `size` does not count.
Str str_copy(Arena *arena, Str str);
Str str_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
Str str_format_list(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
