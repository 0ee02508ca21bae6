#include "query/names.h"

#include <string.h>

enum { SEPARATOR_SIZE = 2 }; // "::", or PHP's "->".

Str name_or_unknown(const Profile *profile, StringId id) {
  return id ? profile_string(profile, id) : NAME_UNKNOWN;
}

static Str after(Str text, size_t size) {
  return (Str){text.data + size, text.size - size};
}

// What follows "operator" may be any punctuation, or a type with scopes of its own.
static bool is_operator(Str rest) {
  Str keyword = STR("operator");
  return str_starts_with(rest, keyword) && rest.size > keyword.size &&
         strchr(" <>()[]=!+-*/%&|^~,\"", rest.data[keyword.size]);
}

static size_t member_start(Str name) {
  size_t start = 0, depth = 0;
  for (size_t at = 0; at < name.size; at++) {
    Str rest = after(name, at);
    char c = rest.data[0];
    if (at == start && is_operator(rest))
      break;
    if (str_starts_with(rest, STR("::")) || str_starts_with(rest, STR("->"))) {
      at++;
      if (!depth && !str_starts_with(rest, STR("::<"))) // Rust's "f::<T>" is one member.
        start = at + 1;
    } else if (c == '<' || c == '(' || c == '[' || c == '{') {
      depth++;
    } else if (depth && (c == '>' || c == ')' || c == ']' || c == '}')) {
      depth--;
    }
  }
  return start;
}

Str name_class(Str name) {
  size_t start = member_start(name);
  return (Str){name.data, start ? start - SEPARATOR_SIZE : 0};
}

Str name_member(Str name) {
  return after(name, member_start(name));
}

Str name_replace_templates(Arena *arena, Str name, Str filler) {
  if (!name.size || !memchr(name.data, '<', name.size))
    return name;
  Str member = name_member(name);
  size_t verbatim_from = is_operator(member) ? name.size - member.size : name.size;
  char *text = arena_new(arena, name.size + 1, filler.size + 1);
  size_t size = 0, depth = 0;
  for (size_t at = 0; at < name.size; at++) {
    char c = name.data[at];
    if (at && at < verbatim_from && c == '<') { // Rust's "<T as Trait>::f" starts with none.
      if (!depth++) {
        if (str_ends_with((Str){text, size}, STR("::")))
          size -= SEPARATOR_SIZE;
        memcpy(text + size, filler.data, filler.size);
        size += filler.size;
      }
    } else if (depth) {
      depth -= c == '>';
    } else {
      text[size++] = c;
    }
  }
  return (Str){text, size};
}

Str name_without_trait(Arena *arena, Str name) {
  size_t depth = 0, type_end = 0;
  for (size_t at = 0; at < name.size && name.data[0] == '<'; at++) {
    if (depth == 1 && !type_end && str_starts_with(after(name, at), STR(" as ")))
      type_end = at;
    depth += name.data[at] == '<';
    depth -= name.data[at] == '>' && name.data[at - 1] != '-';
    if (!depth)
      return type_end ? str_format(arena, "%.*s%.*s", (int)type_end - 1, name.data + 1,
                                   STR_ARGS(after(name, at + 1)))
                      : name;
  }
  return name;
}

Str name_of_path(Str path) {
  size_t start = path.size;
  while (start && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
    start--;
  return start == path.size ? path : after(path, start);
}

Str name_of_program(Str command) {
  const char *space = memchr(command.data, ' ', command.size);
  return name_of_path(space ? (Str){command.data, (size_t)(space - command.data)} : command);
}
