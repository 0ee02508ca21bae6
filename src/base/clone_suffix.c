#include "base/clone_suffix.h"

#include "base/memory.h"
#include "base/str_ends.h"

#include <ctype.h>
#include <string.h>

static bool is_number(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (!isdigit((unsigned char)text.data[i]))
      return false;
  return text.size > 0;
}

static bool is_clone_word(Str word) {
  static const char *const words[] = {"isra",       "constprop", "part",   "cold",        "clone",
                                      "localalias", "lto_priv",  "__uniq", "specialized", "llvm"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (str_equal(word, str_from(words[i])))
      return true;
  return false;
}

Str clone_suffix_drop(Str symbol) {
  Str rest = symbol;
  for (const char *dot; rest.size && (dot = memrchr(rest.data, '.', rest.size));) {
    Str field = {dot + 1, (size_t)(rest.data + rest.size - dot) - 1};
    rest.size -= field.size + 1;
    if (is_clone_word(field) && rest.size)
      symbol = rest;
    else if (!is_number(field))
      break;
  }
  return symbol;
}

Str clone_suffix_drop_cold(Str name) {
  Str rest = name;
  bool is_demangled = str_take_suffix(&rest, STR("]"));
  while (rest.size &&
         (rest.data[rest.size - 1] == '.' || isdigit((unsigned char)rest.data[rest.size - 1])))
    rest.size--;
  bool is_apart = rest.size == name.size - is_demangled || name.data[rest.size] == '.';
  Str suffix = is_demangled ? STR(" [clone .cold") : STR(".cold");
  return is_apart && str_take_suffix(&rest, suffix) && rest.size ? rest : name;
}
