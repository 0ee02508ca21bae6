#include "analysis/loops/source_shape.h"

#include "analysis/own_code.h"
#include "base/memory.h"
#include "model/lookups.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// The search bounds the time that one loop can take.
enum { TAB_WIDTH = 8, LONGEST_SEARCH = 20000 };

static bool is_word_part(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

// Fortran has no case.
static bool is_word(Str word, const char *wanted) {
  return word.size == strlen(wanted) && !strncasecmp(word.data, wanted, word.size);
}

static bool is_loop_word(Str word) {
  static const char *const words[] = {"for", "while", "do", "loop", "foreach", "forall"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (is_word(word, words[i]))
      return true;
  return false;
}

static bool has_macro(Str text) {
  Str word = {text.data, 0};
  while (word.size < text.size && is_word_part(text.data[word.size]))
    word.size++;
  Str rest = {text.data + word.size, text.size - word.size};
  return word.size && !is_word(word, "if") && !is_word(word, "switch") &&
         (str_starts_with(rest, STR("(")) || str_starts_with(rest, STR(" ("))) &&
         (str_ends_with(rest, STR("{")) || str_ends_with(rest, STR(")")));
}

static bool starts_comment(Str rest) {
  return str_starts_with(rest, STR("//")) || str_starts_with(rest, STR("/*")) ||
         str_starts_with(rest, STR("! ")) || str_starts_with(rest, STR("\""));
}

// A keyword counts where a statement can begin: first, or after a label, a brace or a condition.
static uint8_t loop_flags(Str text) {
  uint8_t flags = 0;
  bool may_begin = true;
  for (size_t at = 0; at < text.size;) {
    Str word = {text.data + at, 0};
    while (at < text.size && is_word_part(text.data[at]))
      at++, word.size++;
    Str rest = {text.data + at, text.size - at};
    bool is_variable = rest.size && strchr(".-[=,;)", rest.data[0]);
    if (may_begin && is_loop_word(word) && !is_variable)
      flags |= flags ? LINE_HAS_MORE_LOOPS : LINE_HAS_LOOP;
    if (word.size)
      may_begin = is_word(word, "else") || isdigit((unsigned char)word.data[0]);
    else if (starts_comment(rest))
      break;
    else if (!isspace((unsigned char)text.data[at++]))
      may_begin = strchr("{});:=", rest.data[0]);
  }
  return flags;
}

static uint16_t branch_flags(Str text) {
  bool has_call = false;
  bool is_if = str_starts_with(text, STR("if (")) || str_starts_with(text, STR("if("));
  for (size_t at = is_if ? strlen("if(") : 1; at < text.size; at++)
    has_call |= text.data[at] == '(' && is_word_part(text.data[at - 1]);
  bool chooses = is_if || memmem(text.data, text.size, " ? ", strlen(" ? "));
  return (chooses && !has_call ? LINE_IS_CONDITION : 0) |
         (memmem(text.data, text.size, "goto", strlen("goto")) ? LINE_HAS_GOTO : 0);
}

static LineShape shape_of_line(Str text) {
  size_t width = 0;
  for (; text.size && (*text.data == ' ' || *text.data == '\t'); text.data++, text.size--)
    width += *text.data == ' ' ? 1 : TAB_WIDTH - width % TAB_WIDTH;
  LineShape shape = {.indentation = width < UINT16_MAX ? (uint16_t)width : UINT16_MAX};
  bool is_label = !width && str_ends_with(text, STR(":"));
  if (!text.size || strchr("#!", *text.data) || is_label || str_starts_with(text, STR("//")) ||
      str_starts_with(text, STR("/*")))
    return (LineShape){.flags = LINE_IS_IDLE};
  Str start = {text.data, text.size < strlen("end do") ? text.size : strlen("end do")};
  if (is_word(start, "end do") || is_word(start, "enddo"))
    return (LineShape){shape.indentation, LINE_CLOSES_BLOCK};
  if (is_word(text, "do"))
    return (LineShape){shape.indentation, LINE_HAS_LOOP | LINE_HAS_LONE_DO};
  shape.flags = loop_flags(text) | branch_flags(text) | (has_macro(text) ? LINE_HAS_MACRO : 0) |
                (*text.data == '{' ? LINE_OPENS_BLOCK : 0) |
                (*text.data == '}' ? LINE_CLOSES_BLOCK : 0);
  return shape;
}

LineShape source_shape_line(FileShape file, uint32_t line) {
  if (!line || line > file.count)
    return (LineShape){0};
  LineShape *shape = &file.lines[line - 1];
  if (!shape->flags) {
    *shape = shape_of_line(file.texts[line - 1]);
    shape->flags |= LINE_IS_KNOWN;
  }
  return *shape;
}

static FileShape shape_of_file(Arena *arena, Str text) {
  AUTO_VEC VEC(Str) lines = {0};
  for (Str line; str_next_line(&text, &line);)
    VEC_PUSH(&lines, line);
  Str *kept = arena_new(arena, lines.count, sizeof *kept);
  if (lines.count)
    memcpy(kept, lines.items, lines.count * sizeof *kept);
  return (FileShape){kept, arena_new(arena, lines.count, sizeof(LineShape)), (uint32_t)lines.count};
}

static Str find_text(const Profile *profile, StringId file) {
  const Source *source = profile_find_source(profile, file);
  if (source)
    return source->text;
  return profile->find_source && !own_code_is_system_path(profile_string(profile, file))
             ? profile->find_source(profile->source_context, file)
             : STR("");
}

FileShape source_shape_of(SourceShapes *shapes, StringId file) {
  const Profile *profile = shapes->profile;
  if (!shapes->files)
    shapes->files = arena_new(shapes->arena, profile->strings.by_id.count, sizeof(FileShape *));
  if (!shapes->files[file]) {
    FileShape *shape = arena_new(shapes->arena, 1, sizeof *shape);
    *shape = shape_of_file(shapes->arena, find_text(profile, file));
    shapes->files[file] = shape;
  }
  return *shapes->files[file];
}

uint32_t source_shape_enclosing(FileShape file, uint32_t line) {
  if (!line || line > file.count)
    return 0;
  // A closing brace stands for the statement that it ends.
  unsigned limit =
      source_shape_line(file, line).indentation + source_shape_has(file, line, LINE_CLOSES_BLOCK);
  for (uint32_t above = line - 1; above && line - above < LONGEST_SEARCH; above--) {
    LineShape shape = source_shape_line(file, above);
    if (shape.flags & LINE_IS_IDLE || shape.indentation >= limit)
      continue;
    if (!(shape.flags & LINE_OPENS_BLOCK))
      return above;
    limit = shape.indentation + 1U;
  }
  return 0;
}

uint32_t source_shape_end(FileShape file, uint32_t line) {
  uint32_t end = line;
  unsigned indentation = source_shape_line(file, line).indentation;
  for (uint32_t below = line + 1; below <= file.count && below - line < LONGEST_SEARCH; below++) {
    LineShape shape = source_shape_line(file, below);
    if (shape.flags & LINE_IS_IDLE)
      continue;
    bool is_level = shape.indentation == indentation;
    if (is_level && shape.flags & LINE_CLOSES_BLOCK && end > line)
      return below;
    if (shape.indentation <= indentation && !(is_level && shape.flags & LINE_OPENS_BLOCK))
      break;
    end = below;
  }
  return end;
}
