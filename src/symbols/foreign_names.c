#include "symbols/foreign_names.h"

#include "base/clone_suffix.h"
#include "symbols/short_name.h"

#include <glib.h>
#include <string.h>

static bool contains(Str text, const char *part) {
  return memmem(text.data, text.size, part, strlen(part));
}

static bool is_symbol(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (!g_ascii_isalnum(text.data[i]) && (!text.data[i] || !strchr("_$.@", text.data[i])))
      return false;
  return true;
}

// A clone's number or a version tells "f.part.0" and "f@@V1" from "Object.clone" and "f@plt".
static Str drop_linker_suffixes(Str symbol) {
  const char *version = memchr(symbol.data, '@', symbol.size);
  if (version && version > symbol.data && (contains(symbol, "@@") || contains(symbol, "@GLIBC")))
    symbol.size = (size_t)(version - symbol.data);
  return g_ascii_isdigit(symbol.data[symbol.size - 1]) ? clone_suffix_drop(symbol) : symbol;
}

// Other languages put a place or a package in a name, with a lone colon, a slash or a dot.
static bool has_foreign_marks(Str text) {
  for (size_t i = 0; i < text.size; i++) {
    Str before = {text.data, i}, rest = {text.data + i, text.size - i};
    if (str_starts_with(rest, STR(" [clone .")))
      return false;
    if (str_starts_with(rest, STR("::")))
      i++;
    else if (str_starts_with(rest, STR("...")))
      i += strlen("..");
    else if (rest.data[0] == ':'   ? !str_ends_with(before, STR("[abi"))
             : rest.data[0] == '/' ? !str_ends_with(before, STR("operator"))
                                   : rest.data[0] == '.' || rest.data[0] == '\\')
      return true;
  }
  return false;
}

// "f(int)" or "f<int>(int)", but not the prose of "parse (cached)" or "draw frame(3)".
static bool is_plain_signature(Str text) {
  const char *open = memchr(text.data, '(', text.size);
  if (!open || open == text.data || open[-1] == ' ' || !contains(text, ")") ||
      (open + 1 < text.data + text.size && g_ascii_isdigit(open[1])))
    return false;
  Str head = {text.data, (size_t)(open - text.data)};
  return !contains(head, " ") || str_ends_with(head, STR(">")) || contains(head, "operator");
}

static FunctionNames unmarked_names(Arena *arena, Str text) {
  if (!text.size)
    return (FunctionNames){text, text};
  if (is_symbol(text)) {
    Str symbol = text;
    if (str_starts_with(symbol, STR("__Z"))) // Mach-O adds an underscore.
      symbol = (Str){symbol.data + 1, symbol.size - 1};
    FunctionNames names = demangle_symbol(arena, symbol);
    if (names.full_name.data == symbol.data)
      return (FunctionNames){drop_linker_suffixes(text), text};
    if (str_ends_with(text, STR("@plt")))
      return (FunctionNames){str_format(arena, "%.*s@plt", STR_ARGS(names.name)),
                             str_format(arena, "%.*s@plt", STR_ARGS(names.full_name))};
    return names;
  }
  bool is_native = !has_foreign_marks(text) && (contains(text, "::") || is_plain_signature(text));
  return (FunctionNames){is_native ? short_name(arena, text) : text, text};
}

// Folded stacks end a name with its kind, such as "_[k]" in the kernel. Viewers colour by that, so
// it stays, except that of inlined code, which is shown in other ways.
FunctionNames foreign_names(Arena *arena, Str text) {
  size_t mark_size = strlen("_[k]");
  if (text.size <= mark_size)
    return unmarked_names(arena, text);
  Str stem = {text.data, text.size - mark_size}, mark = {stem.data + stem.size, mark_size};
  if (!str_starts_with(mark, STR("_[")) || !str_ends_with(mark, STR("]")))
    return unmarked_names(arena, text);
  FunctionNames names = unmarked_names(arena, stem);
  if (!str_equal(mark, STR("_[i]")))
    names.name = str_format(arena, "%.*s%.*s", STR_ARGS(names.name), STR_ARGS(mark));
  names.full_name = str_format(arena, "%.*s%.*s", STR_ARGS(names.full_name), STR_ARGS(mark));
  return names;
}
