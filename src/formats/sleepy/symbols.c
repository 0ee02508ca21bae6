#include "formats/sleepy/symbols.h"

#include "base/str_ends.h"
#include "formats/scaled.h"

#include <glib.h>

static void drop(Str *text, size_t size) {
  *text = (Str){text->data + size, text->size - size};
}

Str sleepy_next_word(Str *text) {
  *text = str_trim_start(*text);
  Str word = {text->data, 0};
  while (word.size < text->size && !g_ascii_isspace(word.data[word.size]))
    word.size++;
  drop(text, word.size);
  return word;
}

bool sleepy_next_line(Input *input, Str *line) {
  while (input_next_line(input, line)) {
    *line = str_trim_start(*line);
    if (line->size)
      return !input_line_is_unfinished(input) || !input_is_cut_short(input);
  }
  return false;
}

// A backslash escapes itself and a quote only in the versions whose ids are addresses.
static bool take_text(Arena *arena, Str *line, bool has_escapes, Str *text) {
  *line = str_trim_start(*line);
  if (!str_starts_with(*line, STR("\""))) {
    *text = sleepy_next_word(line);
    return text->size;
  }
  char *bytes = arena_new(arena, line->size, 1);
  *text = (Str){bytes, 0};
  for (drop(line, 1); line->size; drop(line, 1)) {
    if (*line->data == '"' && (line->size == 1 || g_ascii_isspace(line->data[1]))) {
      drop(line, 1);
      return true;
    }
    if (has_escapes && (str_starts_with(*line, STR("\\\\")) || str_starts_with(*line, STR("\\\""))))
      drop(line, 1);
    bytes[text->size++] = *line->data;
  }
  return false;
}

static LocationId *slot_of(SleepySymbols *symbols, Str id) {
  StringId row = strings_intern(&symbols->ids, id);
  if (row >= symbols->locations.count)
    VEC_RESIZE(&symbols->locations, (size_t)row + 1);
  return &symbols->locations.items[row];
}

// 0x402b90 "module" "function" "file" 185, or in older versions sym12 for the address. That is one
// in the process, which says nothing of the module's file.
static bool read_symbol(SleepySymbols *symbols, Str line) {
  AUTO_ARENA Arena arena = {0};
  Str id = sleepy_next_word(&line), module;
  bool has_escapes = !str_starts_with(id, STR("sym"));
  NamedFrame frame = {0};
  int64_t number;
  if (!take_text(&arena, &line, has_escapes, &module) ||
      !take_text(&arena, &line, has_escapes, &frame.name) ||
      !take_text(&arena, &line, has_escapes, &frame.file) ||
      !scaled_parse(sleepy_next_word(&line), 0, &number))
    return false;
  if (str_equal(frame.file, STR("[unknown]")))
    frame.file = STR("");
  frame.line = number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
  frame.object = stack_rows_object(symbols->rows, module, STR(""));
  LocationId found = stack_rows_locate(symbols->rows, LOCATION_UNKNOWN, &frame);
  *slot_of(symbols, id) = found;

  // Inlined code has other files, so a function's own is taken to be the first.
  const Location *location = &symbols->profile->locations.items[found];
  Function *function = &symbols->profile->functions.items[location->function];
  function->file = function->file ?: location->file;
  return true;
}

bool sleepy_read_symbols(SleepySymbols *symbols, Input *input, Error *error) {
  for (Str line; sleepy_next_line(input, &line);)
    if (!read_symbol(symbols, line))
      return input_fail(input, error, "expected an id, a module, a function, a file and a line");
  return true;
}

LocationId sleepy_locate(SleepySymbols *symbols, Str id) {
  LocationId *location = slot_of(symbols, id);
  if (*location == LOCATION_UNKNOWN) {
    profile_warn(symbols->profile, "Symbols.txt lacks some frames, which are named by their ids");
    *location = stack_rows_locate(symbols->rows, LOCATION_UNKNOWN, &(NamedFrame){.name = id});
  }
  return *location;
}
