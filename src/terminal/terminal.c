#include "terminal/terminal.h"

#include "base/radix.h"
#include "base/utf8.h"
#include "terminal/markdown.h"

#include <glib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 20, TAB_WIDTH = 4, HANGING_INDENT = 2 };

static const Glyphs UNICODE_GLYPHS = {
    "…", "→", "↑", "↓", "│", "├", "└",
    "↻", "┌", "│", "└", "[", "░", {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    "±"};
static const Glyphs ASCII_GLYPHS = {
    "...", "->", "^", "v",  "|", "+", "`",
    "(r)", "/",  "|", "\\", "[", ":", {"_", "_", ".", ".", "o", "o", "#", "#"},
    "+-"};

static size_t find_width(FILE *stream, bool is_interactive) {
  const char *columns = getenv("COLUMNS");
  guint64 width = 0;
  if (!columns || !g_ascii_string_to_unsigned(columns, DECIMAL, 1, G_MAXUINT16, &width, NULL)) {
    if (!is_interactive)
      return WIDTH_UNLIMITED;
    struct winsize size = {0};
    width =
        ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
  }
  return MAX(width, LEAST_WIDTH);
}

Terminal terminal_of(FILE *stream) {
  bool is_interactive = isatty(fileno(stream));
  const char *no_color = getenv("NO_COLOR");
  return (Terminal){
      .stream = stream,
      .width = find_width(stream, is_interactive),
      .is_interactive = is_interactive,
      .has_color = is_interactive && !(no_color && *no_color) && g_strcmp0(getenv("TERM"), "dumb"),
      .glyphs = g_get_charset(NULL) ? &UNICODE_GLYPHS : &ASCII_GLYPHS,
  };
}

Terminal terminal_of_markdown(FILE *stream) {
  return (Terminal){stream, WIDTH_UNLIMITED, .is_markdown = true, .glyphs = &UNICODE_GLYPHS};
}

void terminal_skip_line(Terminal *terminal) {
  if (!terminal->is_markdown)
    fputc('\n', terminal->stream);
}

void terminal_free(Terminal *terminal) {
  arena_free(&terminal->arena);
}

static size_t character_width(uint32_t character) {
  if (character < 0x80)
    return 1;
  return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

static bool is_unprintable(uint32_t character) {
  return character == UTF8_INVALID || utf8_is_control(character);
}

// Whether all eight bytes are from ' ' to '~'.
static bool is_plain_ascii_word(const char *bytes) {
  const uint64_t ones = UINT64_MAX / UINT8_MAX, high_bits = ones << (CHAR_BIT - 1);
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return !((word | (word + ones) | (word - ones * ' ')) & high_bits);
}

// The common case needs no decoding.
static Str skip_plain_ascii(Str text) {
  const size_t word = sizeof(uint64_t);
  size_t size = 0;
  while (size + word <= text.size && is_plain_ascii_word(text.data + size))
    size += word;
  if (size && size + word > text.size && is_plain_ascii_word(text.data + text.size - word))
    size = text.size;
  while (size < text.size && text.data[size] >= ' ' && text.data[size] <= '~')
    size++;
  return size ? (Str){text.data + size, text.size - size} : text;
}

static bool is_printable(Str text) {
  text = skip_plain_ascii(text);
  while (text.size)
    if (is_unprintable(utf8_next(&text)))
      return false;
  return true;
}

static Str take_string(Arena *arena, GString *string) {
  Str text = str_copy(arena, (Str){string->str, string->len});
  g_string_free(string, true);
  return text;
}

static void append_escaped(GString *string, const char *start, const char *end) {
  for (; start < end; start++)
    g_string_append_printf(string, "\\x%02x", (unsigned char)*start);
}

Str terminal_clean(Arena *arena, Str text) {
  if (is_printable(text))
    return text;
  GString *clean = g_string_sized_new(text.size);
  size_t column = 0;
  while (text.size) {
    const char *start = text.data;
    size_t before = clean->len;
    uint32_t character = utf8_next(&text);
    if (character == '\t')
      g_string_append_printf(clean, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
    else if (is_unprintable(character))
      append_escaped(clean, start, text.data);
    else
      g_string_append_len(clean, start, text.data - start);
    column += terminal_width((Str){clean->str + before, clean->len - before});
  }
  return take_string(arena, clean);
}

size_t terminal_width(Str text) {
  Str rest = skip_plain_ascii(text);
  size_t width = text.size - rest.size;
  while (rest.size)
    width += character_width(utf8_next(&rest));
  return width;
}

Str terminal_head(Str text, size_t width) {
  for (Str rest = text; rest.size;) {
    size_t size = text.size - rest.size, next = character_width(utf8_next(&rest));
    if (next > width)
      return (Str){text.data, size};
    width -= next;
  }
  return text;
}

Str terminal_tail(Str text, size_t width) {
  for (size_t left = terminal_width(text); left > width;)
    left -= character_width(utf8_next(&text));
  return text;
}

void terminal_write(Terminal *terminal, Style style, Str text) {
  static const char *const codes[] = {
      [STYLE_BOLD] = "1",   [STYLE_DIM] = "2",     [STYLE_WARM] = "33",
      [STYLE_HOT] = "1;31", [STYLE_ACCENT] = "36",
  };
  if (!text.size)
    return;
  if (terminal->has_color && style != STYLE_PLAIN)
    fprintf(terminal->stream, "\033[%sm%.*s\033[0m", codes[style], STR_ARGS(text));
  else
    fwrite_unlocked(text.data, 1, text.size, terminal->stream);
}

void terminal_say(Terminal *terminal, Style style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = terminal_clean(&terminal->arena, str_format_list(&terminal->arena, format, arguments));
  va_end(arguments);
  if (terminal->is_markdown) {
    const char *mark = style == STYLE_BOLD || style == STYLE_HOT ? "**" : "";
    fputs(mark, terminal->stream);
    markdown_write_text(terminal->stream, text);
    fprintf(terminal->stream, "%s\n\n", mark);
    return;
  }
  size_t indent = 0;
  do {
    Str line = terminal_head(text, terminal->width - indent);
    const char *space = line.size < text.size ? memrchr(line.data, ' ', line.size + 1) : NULL;
    if (space && space > line.data)
      line.size = (size_t)(space - line.data);
    fprintf(terminal->stream, "%*s", (int)indent, "");
    terminal_write(terminal, style, line);
    fputc('\n', terminal->stream);
    size_t used = line.size + (line.size < text.size && text.data[line.size] == ' ');
    text = (Str){text.data + used, text.size - used};
    indent = HANGING_INDENT;
  } while (text.size);
}

static bool is_plain_word(Str word) {
  for (size_t i = 0; i < word.size; i++)
    if (!g_ascii_isalnum(word.data[i]) && !(word.data[i] && strchr("_-+.,:/@%", word.data[i])))
      return false;
  return word.size;
}

Str terminal_quote(Arena *arena, Str word) {
  if (is_plain_word(word))
    return str_copy(arena, word);
  if (is_printable(word)) {
    g_autofree char *quoted = g_shell_quote(str_copy(arena, word).data);
    return str_copy(arena, str_from(quoted));
  }
  GString *quoted = g_string_new("$'");
  while (word.size) {
    const char *start = word.data;
    uint32_t character = utf8_next(&word);
    if (is_unprintable(character) || character == '\'' || character == '\\')
      append_escaped(quoted, start, word.data);
    else
      g_string_append_len(quoted, start, word.data - start);
  }
  return take_string(arena, g_string_append_c(quoted, '\''));
}
