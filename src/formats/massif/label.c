#include "formats/massif/label.h"

#include "base/radix.h"
#include "base/str_ends.h"

#include <glib.h>
#include <string.h>

#define NO_NAME STR("???")

enum { MOST_LINE_DIGITS = 9 };

static bool take_address(Str *text, uint64_t *address) {
  Str rest = *text;
  uint64_t value = 0;
  if (!str_take_prefix(&rest, STR("0x")))
    return false;
  for (; rest.size && g_ascii_isxdigit(*rest.data); rest.data++, rest.size--)
    value = value * HEXADECIMAL + (uint64_t)g_ascii_xdigit_value(*rest.data);
  if (!str_take_prefix(&rest, STR(":")))
    return false;
  str_take_prefix(&rest, STR(" "));
  *text = rest;
  *address = value;
  return true;
}

// Both names and paths may hold parentheses, and a path's need not be paired.
static const char *find_place(Str text) {
  if (!str_ends_with(text, STR(")")))
    return NULL;
  const char *library = memmem(text.data, text.size, " (in /", strlen(" (in /"));
  if (library)
    return library + 1;
  size_t depth = 0;
  for (size_t i = text.size; i--;) {
    depth += text.data[i] == ')';
    if (text.data[i] == '(' && !--depth)
      return !i || text.data[i - 1] == ' ' ? text.data + i : NULL;
  }
  return NULL;
}

static bool parse_line(Str place, MassifLabel *label) {
  size_t start = place.size;
  while (start && g_ascii_isdigit(place.data[start - 1]))
    start--;
  if (!start || start == place.size || place.data[start - 1] != ':')
    return false;
  label->file = (Str){place.data, start - 1};
  if (place.size - start <= MOST_LINE_DIGITS)
    for (size_t i = start; i < place.size; i++)
      label->line = label->line * DECIMAL + (uint32_t)(place.data[i] - '0');
  return true;
}

// heaptrack, when it writes this format, gives a library's path alone.
static bool parse_place(Str place, MassifLabel *label) {
  bool is_object = str_take_prefix(&place, STR("in ")) || str_take_prefix(&place, STR("within "));
  if (!is_object && (parse_line(place, label) || str_equal(place, NO_NAME)))
    return true;
  if (!is_object && !str_starts_with(place, STR("/")))
    return false;
  label->object = place;
  return true;
}

MassifLabel massif_label_parse(Str text) {
  MassifLabel label = {0};
  if (!take_address(&text, &label.address) && str_starts_with(text, STR("in ")) &&
      memmem(text.data, text.size, " threshold", strlen(" threshold")))
    return (MassifLabel){.is_below_threshold = true};
  const char *open = find_place(text);
  if (open && parse_place((Str){open + 1, (size_t)(text.data + text.size - open) - 2}, &label))
    text.size = open == text.data ? 0 : (size_t)(open - text.data) - 1;
  if (!str_equal(text, NO_NAME))
    label.name = text;
  return label;
}

bool massif_label_is_whole(Str text) {
  return find_place(text) || str_ends_with(text, NO_NAME) || str_ends_with(text, STR("etc."));
}
