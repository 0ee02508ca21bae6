#include "terminal/markdown.h"

#include <glib.h>

#define NO_WIDTH_SPACE "&#8203;"

static bool is_within_word(Str text, size_t at) {
  return at && at + 1 < text.size && g_ascii_isalnum(text.data[at - 1]) &&
         g_ascii_isalnum(text.data[at + 1]);
}

// Mentions, references and bare links are found in what is rendered, so those are broken up.
static bool may_begin_link(Str text, size_t at) {
  Str before = {text.data, at + 1}, after = {text.data + at + 1, text.size - at - 1};
  return text.data[at] == '@' || text.data[at] == '#' || str_ends_with(before, STR("www.")) ||
         (text.data[at] == ':' && str_starts_with(after, STR("//")));
}

void markdown_write_text(FILE *stream, Str text) {
  for (size_t at = 0; at < text.size; at++) {
    char c = text.data[at];
    if (c == '<' || c == '>' || c == '&')
      fputs(c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;", stream);
    else if (strchr("\\`*[]|~#$", c) || (c == '_' && !is_within_word(text, at)))
      fprintf(stream, "&#%d;", c);
    else
      fputc(c, stream);
    if (may_begin_link(text, at))
      fputs(NO_WIDTH_SPACE, stream);
  }
}

// A span of code has no way to escape its own marks, and a table's cell ends at any bar.
void markdown_write_code(FILE *stream, Str text) {
  bool is_plain = text.size && text.data[0] != ' ';
  for (size_t at = 0; at < text.size; at++)
    is_plain &= !strchr("`|\\", text.data[at]);
  if (is_plain) {
    fprintf(stream, "`%.*s`", STR_ARGS(text));
    return;
  }
  fputs("<code>", stream);
  markdown_write_text(stream, text);
  fputs("</code>", stream);
}
