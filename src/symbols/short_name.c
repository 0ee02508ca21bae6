#include "symbols/short_name.h"

#include "base/clone_suffix.h"
#include "base/memory.h"
#include "base/radix.h"
#include "base/str_ends.h"
#include "base/vec.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_ARGUMENTS = 24, RUST_HASH_DIGITS = 16 };

// An argument list that has not been closed yet. Positions are in the output.
typedef struct {
  size_t start;      // Of the first argument.
  size_t defaults;   // Where the trailing default arguments start, or 0.
  bool is_rust_type; // "<T as Trait>" or "<impl Trait for T>", which is the name itself.
} OpenList;

typedef struct {
  Str rest;
  VEC(char) out;
  VEC(OpenList) lists;
  size_t name_start; // After the last space that may have ended a return type.
  bool in_conversion, after_operator, has_parameters;
} Shortener;

static bool is_word_char(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c > SCHAR_MAX;
}

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

static Str after(Str text, size_t size) {
  return (Str){text.data + size, text.size - size};
}

static bool skip(Str *text, const char *prefix) {
  return str_take_prefix(text, str_from(prefix));
}

static bool skip_any(Str *text, const char *const *prefixes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (text->size && text->data[0] == prefixes[i][0] && skip(text, prefixes[i]))
      return true;
  return false;
}

static void emit(Shortener *shortener, Str text) {
  __auto_type out = &shortener->out;
  VEC_RESERVE(out, out->count + text.size);
  char *end = out->items + out->count;
  out->count += text.size;
  for (size_t i = 0; i < text.size; i++)
    end[i] = text.data[i];
}

static void copy(Shortener *shortener, size_t size) {
  emit(shortener, (Str){shortener->rest.data, size});
  shortener->rest = after(shortener->rest, size);
}

static Str output(const Shortener *shortener) {
  return (Str){shortener->out.items, shortener->out.count};
}

static char last_char(const Shortener *shortener) {
  return shortener->out.count ? shortener->out.items[shortener->out.count - 1] : (char)0;
}

// The size of the bracketed group that `text` starts with, or 0 if it is not closed.
static size_t group_size(Str text, char closer) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size; i++) {
    depth += text.data[i] == text.data[0];
    if (text.data[i] == closer && --depth == 0)
      return i + 1;
  }
  return 0;
}

static void read_operator(Shortener *shortener) {
  static const char *const symbols[] = {
      "()", "[]", "<=>", "<<=", ">>=", "->*", "->", "<<", ">>", "<=",    ">=", "==", "!=", "&&",
      "||", "++", "--",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=",    "^=", "<",  ">",  "+",
      "-",  "*",  "/",   "%",   "&",   "|",   "^",  "~",  "!",  "\"\" ", "=",  ","};
  Str rest = shortener->rest;
  if (skip_any(&rest, symbols, COUNT_OF(symbols))) {
    copy(shortener, shortener->rest.size - rest.size);
    if (str_starts_with(shortener->rest, STR(" <")))
      copy(shortener, 1);
    shortener->after_operator = true;
  } else if (!shortener->lists.count && str_starts_with(rest, STR(" "))) {
    shortener->in_conversion = true; // Or new or delete: spaces are part of the name.
  }
}

// clang numbers a unit's lambdas from "$_0".
static bool read_clang_lambda(Shortener *shortener, Str word) {
  enum { MOST_DIGITS = 9 };
  Str rest = after(shortener->rest, word.size);
  if (!skip(&word, "$_") || word.size > MOST_DIGITS || !str_starts_with(rest, STR("::operator()")))
    return false;
  g_autofree char *name = g_strdup_printf("{lambda#%lu}", strtoul(word.data, NULL, DECIMAL) + 1);
  emit(shortener, str_from(name));
  shortener->rest = rest;
  return true;
}

static void read_word(Shortener *shortener) {
  static const char *const inline_namespaces[] = {"__cxx11::", "__1::", "_V2::"};
  if (last_char(shortener) == ':' &&
      skip_any(&shortener->rest, inline_namespaces, COUNT_OF(inline_namespaces)))
    return;
  Str word = {shortener->rest.data, 0};
  while (word.size < shortener->rest.size && is_word_char(word.data[word.size]))
    word.size++;
  if (read_clang_lambda(shortener, word))
    return;
  copy(shortener, word.size);
  if (str_equal(word, STR("operator")))
    read_operator(shortener);
}

static void open_list(Shortener *shortener, bool after_operator) {
  char before = last_char(shortener);
  bool follows_name = after_operator || is_word_char(before) || is_one_of(before, ":}]");
  copy(shortener, 1);
  bool is_rust_type = !follows_name || str_starts_with(shortener->rest, STR("impl "));
  VEC_PUSH(&shortener->lists,
           (OpenList){.start = shortener->out.count, .is_rust_type = is_rust_type});
}

static void read_comma(Shortener *shortener) {
  static const char *const defaults[] = {"allocator<", "char_traits<", "default_delete<",
                                         "equal_to<",  "hash<",        "less<"};
  OpenList *list = &shortener->lists.items[shortener->lists.count - 1];
  Str next = shortener->rest;
  bool is_standard = skip(&next, ", std::");
  skip(&next, "__1::");
  if (!is_standard || !skip_any(&next, defaults, COUNT_OF(defaults)))
    list->defaults = 0;
  else if (!list->defaults)
    list->defaults = shortener->out.count;
  copy(shortener, 1);
}

static void use_usual_alias(Shortener *shortener) {
  static const char *const aliases[][2] = {{"std::basic_string<char>", "std::string"},
                                           {"std::basic_string_view<char>", "std::string_view"},
                                           {"std::basic_ostream<char>", "std::ostream"},
                                           {"std::basic_istream<char>", "std::istream"}};
  for (size_t i = 0; i < COUNT_OF(aliases); i++) {
    if (str_ends_with(output(shortener), str_from(aliases[i][0]))) {
      shortener->out.count -= strlen(aliases[i][0]);
      emit(shortener, str_from(aliases[i][1]));
    }
  }
}

// Rust's newer scheme writes "<shop::Index>::add" where the older has "shop::Index::add".
static bool unwrap_rust_type(Shortener *shortener, OpenList list) {
  Str type = after(output(shortener), list.start);
  if (list.start != 1 || !type.size || !is_word_char(type.data[0]) ||
      !str_starts_with(shortener->rest, STR(">::")) || str_starts_with(type, STR("dyn ")) ||
      memmem(type.data, type.size, " as ", strlen(" as ")))
    return false;
  memmove(shortener->out.items, type.data, type.size);
  shortener->out.count = type.size;
  return skip(&shortener->rest, ">");
}

static void close_list(Shortener *shortener) {
  OpenList list = shortener->lists.items[--shortener->lists.count];
  if (list.defaults)
    shortener->out.count = list.defaults;
  if (last_char(shortener) == ' ')
    shortener->out.count--;
  if (unwrap_rust_type(shortener, list))
    return;
  if (!list.is_rust_type && shortener->out.count - list.start > LONGEST_ARGUMENTS) {
    shortener->out.count = list.start;
    emit(shortener, STR("..."));
  }
  copy(shortener, 1);
  use_usual_alias(shortener);
}

// Drops the group if it is a parameter list, of the function or of one that encloses it.
static bool skip_parameters(Shortener *shortener, size_t size) {
  static const char *const qualifiers[] = {" const",    " volatile",  " restrict", " &&",   " &",
                                           " noexcept", " immutable", " shared",   " inout"};
  Str rest = after(shortener->rest, size);
  while (skip_any(&rest, qualifiers, COUNT_OF(qualifiers)))
    continue;
  if (str_starts_with(rest, STR("::")) || str_starts_with(rest, STR("."))) {
    shortener->rest = rest;
    return true;
  }
  if (shortener->lists.count || (rest.size && !is_one_of(rest.data[0], ")'")))
    return false;
  // What follows ")" is the rest of a return type; Callgrind's "'2" is kept.
  shortener->rest = rest.size && rest.data[0] == ')' ? after(rest, rest.size) : rest;
  shortener->has_parameters = true;
  return true;
}

static bool read_parenthesis(Shortener *shortener, bool after_operator) {
  if (skip(&shortener->rest, "(anonymous namespace)::"))
    return true;
  size_t size = group_size(shortener->rest, ')');
  if (!size)
    return false;
  char before = last_char(shortener);
  bool follows_name = after_operator || shortener->in_conversion || is_word_char(before) ||
                      is_one_of(before, ">]}");
  if (str_ends_with(output(shortener), STR("{lambda"))) {
    shortener->rest = after(shortener->rest, size);
  } else if (before == ' ' && !shortener->lists.count && !shortener->in_conversion &&
             (skip(&shortener->rest, "(*") || skip(&shortener->rest, "(&"))) {
    return true; // The function returns a pointer to a function or an array.
  } else if (before == '!' && !after_operator && size > LONGEST_ARGUMENTS + 2) {
    shortener->rest = after(shortener->rest, size); // D's template arguments.
    emit(shortener, STR("(...)"));
  } else if (!follows_name || !skip_parameters(shortener, size)) {
    copy(shortener, size);
  }
  return true;
}

// Returns false for text whose brackets do not match.
static bool read_token(Shortener *shortener) {
  char next = shortener->rest.data[0];
  char before = last_char(shortener);
  bool after_operator = shortener->after_operator;
  shortener->after_operator = false;
  if (is_word_char(next)) {
    read_word(shortener);
  } else if (next == '(') {
    return read_parenthesis(shortener, after_operator);
  } else if (str_starts_with(shortener->rest, STR("[abi:"))) {
    size_t size = group_size(shortener->rest, ']');
    shortener->rest = after(shortener->rest, size);
    shortener->after_operator = after_operator;
    return size > 0;
  } else if (next == '{' && skip(&shortener->rest, "{unnamed type")) {
    emit(shortener, STR("{unnamed type")); // Its space ends no return type.
  } else if (next == '<' && (after_operator || before != ')')) {
    open_list(shortener, after_operator);
  } else if (next == '>' && shortener->lists.count && before != '-') {
    close_list(shortener);
  } else if (next == ',' && shortener->lists.count) {
    read_comma(shortener);
  } else {
    copy(shortener, 1);
    if (next == ' ' && !shortener->lists.count && !shortener->in_conversion)
      shortener->name_start = shortener->out.count;
  }
  return true;
}

Str short_name_drop_rust_hash(Str name) {
  size_t size = strlen("::h") + RUST_HASH_DIGITS;
  if (name.size <= size || !str_starts_with(after(name, name.size - size), STR("::h")))
    return name;
  for (size_t i = name.size - RUST_HASH_DIGITS; i < name.size; i++)
    if (!g_ascii_isxdigit(name.data[i]))
      return name;
  return (Str){name.data, name.size - size};
}

// Cuts each " [clone .x]" off `name`, and returns them.
static Str cut_clones(Str *name) {
  const char *first = memmem(name->data, name->size, " [clone .", strlen(" [clone ."));
  Str clones = after(*name, first ? (size_t)(first - name->data) : name->size);
  name->size -= clones.size;
  return clones;
}

static void emit_clones(Shortener *shortener, Str clones) {
  for (const char *end;
       skip(&clones, " [clone ") && (end = memchr(clones.data, ']', clones.size));) {
    size_t size = (size_t)(end - clones.data);
    emit(shortener, (Str){clones.data, size});
    clones = after(clones, size + 1);
  }
}

Str short_name(Arena *arena, Str full_name) {
  static const char *const introductions[] = {"non-virtual thunk to ", "virtual thunk to ",
                                              "covariant return thunk to ",
                                              "transaction clone for "};
  if (!full_name.size)
    return full_name;
  Shortener shortener = {.rest = full_name};
  VEC_RESERVE(&shortener.out, full_name.size);
  Str clones = cut_clones(&shortener.rest);
  shortener.rest = short_name_drop_rust_hash(clone_suffix_drop(shortener.rest));
  skip_any(&shortener.rest, introductions, COUNT_OF(introductions));
  Str introduction = {full_name.data, (size_t)(shortener.rest.data - full_name.data)};

  bool balanced = true;
  while (balanced && shortener.rest.size)
    balanced = read_token(&shortener);
  size_t start = shortener.has_parameters ? shortener.name_start : 0;
  Str result = full_name;
  if (balanced && !shortener.lists.count && start < shortener.out.count) {
    emit_clones(&shortener, clones);
    Str name = clone_suffix_drop(after(output(&shortener), start));
    result = introduction.size
                 ? str_format(arena, "%.*s%.*s", STR_ARGS(introduction), STR_ARGS(name))
                 : str_copy(arena, name);
  }
  VEC_FREE(&shortener.out);
  VEC_FREE(&shortener.lists);
  return result;
}
