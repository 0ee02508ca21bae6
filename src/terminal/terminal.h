// Text for people: how wide it may be, whether it is coloured, and how it is made safe.
// Everything that came from a profile, a source file or the command line passes through
// terminal_clean() on its way out, so that it can never command the terminal.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <stdio.h>

#define WIDTH_UNLIMITED SIZE_MAX

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARM, STYLE_HOT, STYLE_ACCENT } Style;

enum { GLYPH_LEVELS = 8 };

typedef struct {
  const char *ellipsis, *call, *up, *down;
  const char *trunk, *branch, *last_branch, *recursion; // For trees.
  const char *loop_first, *loop_within, *loop_last, *loop_only;
  const char *shade, *levels[GLYPH_LEVELS]; // For charts: from nearly empty to full.
  const char *plus_minus;
} Glyphs;

typedef struct {
  FILE *stream;
  size_t width; // From COLUMNS or the terminal; unlimited for a file or pipe.
  bool is_interactive, has_color;
  bool is_markdown;     // terminal_say() then writes paragraphs, and tables are Markdown's.
  const Glyphs *glyphs; // ASCII unless the locale is UTF-8.
  Arena arena;          // For text that is about to be printed.
} Terminal;

#define AUTO_TERMINAL __attribute__((cleanup(terminal_free)))

Terminal terminal_of(FILE *stream);
Terminal terminal_of_markdown(FILE *stream);
void terminal_free(Terminal *terminal);

// Expands tabs, and spells out control characters and bytes that are not UTF-8, as in "\x1b".
Str terminal_clean(Arena *arena, Str text);

// The columns that clean text takes.
size_t terminal_width(Str text);

// The longest start, or end, of clean text that fits in `width` columns.
Str terminal_head(Str text, size_t width);
Str terminal_tail(Str text, size_t width);

// Writes clean text.
void terminal_write(Terminal *terminal, Style style, Str text);

// Cleans the text and prints it as lines that fit, broken at spaces.
void terminal_say(Terminal *terminal, Style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// In Markdown, each paragraph and table is followed by an empty line anyway.
void terminal_skip_line(Terminal *terminal);

// Returns `word` as a shell needs it to be typed, and safe to print.
Str terminal_quote(Arena *arena, Str word);
