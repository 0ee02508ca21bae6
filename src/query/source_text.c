#include "query/source_text.h"

#include "base/str_ends.h"
#include "model/lookups.h"

static Str find_text(SourceText *text, StringId file) {
  const Source *source = profile_find_source(text->profile, file);
  if (source)
    return source->text;
  return text->find && file ? text->find(text->context, profile_string(text->profile, file))
                            : STR("");
}

static SourceLines split_lines(Str text) {
  SourceLines lines = {0};
  Str byte_order_mark = STR("\xef\xbb\xbf");
  str_take_prefix(&text, byte_order_mark);
  for (Str line; str_next_line(&text, &line);)
    VEC_PUSH(&lines, line);
  return lines;
}

static const SourceLines *lines_of(SourceText *text, StringId file) {
  uint32_t *id = map_slot(&text->ids, (MapKey){file, 0});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&text->files, split_lines(find_text(text, file)));
  return &text->files.items[*id];
}

uint32_t source_text_line_count(SourceText *text, StringId file) {
  return (uint32_t)lines_of(text, file)->count;
}

Str source_text_whole(void *text, StringId file) {
  const SourceLines *lines = lines_of(text, file);
  if (!lines->count)
    return STR("");
  Str first = lines->items[0], last = lines->items[lines->count - 1];
  return (Str){first.data, (size_t)(last.data - first.data) + last.size};
}

Str source_text_line(SourceText *text, StringId file, uint32_t line) {
  const SourceLines *lines = lines_of(text, file);
  return line && line <= lines->count ? lines->items[line - 1] : STR("");
}

Str source_text_trimmed(SourceText *text, StringId file, uint32_t line) {
  Str rest = source_text_line(text, file, line);
  while (rest.size && (rest.data[0] == ' ' || rest.data[0] == '\t'))
    rest = (Str){rest.data + 1, rest.size - 1};
  return rest;
}

void source_text_free(SourceText *text) {
  VEC_EACH (lines, &text->files)
    VEC_FREE(lines);
  VEC_FREE(&text->files);
  map_free(&text->ids);
}
