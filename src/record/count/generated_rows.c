#include "record/count/generated_rows.h"

#include "base/hash.h"
#include "symbols/demangle.h"

#include <inttypes.h>

static FunctionId add_function(GeneratedRows *rows, uint64_t address, FunctionNames names) {
  Function function = {.address = address,
                       .name = profile_intern(rows->profile, names.name),
                       .full_name = profile_intern(rows->profile, names.full_name),
                       .object = rows->object};
  return (FunctionId)VEC_PUSH(&rows->profile->functions, function);
}

static void keep_lines(GeneratedRows *rows, FunctionId id, const JitLines *lines) {
  Function *function = &rows->profile->functions.items[id];
  VEC_EACH (line, lines) {
    GeneratedLine kept = {function->address + line->offset, id,
                          profile_intern(rows->profile, line->file), line->line};
    if (line == lines->items) {
      function->file = kept.file;
      function->line = kept.line;
    }
    VEC_PUSH(&rows->lines, kept);
  }
}

static void keep_bytes(Profile *profile, FunctionId function, uint64_t address, Str bytes) {
  if (!bytes.size || bytes.size > UINT64_MAX - address)
    return;
  profile->architecture = profile_intern(profile, STR("x86-64"));
  VEC_PUSH(&profile->code, (Code){str_copy(&profile->arena, bytes), address, function});
}

FunctionId generated_rows_named(GeneratedRows *rows, const JitLogs *logs, const JitRange *range) {
  AUTO_ARENA Arena arena = {0};
  JitCode code = jit_logs_code(logs, range, &arena);
  if (!code.name.size)
    code.name = str_format(&arena, "generated+%#" PRIx64, range->start);
  MapKey key = {hash_str(code.name), hash_word(range->size) ^ hash_str(code.bytes)};
  uint32_t *id = map_slot(&rows->named, key);
  if (*id != MAP_ABSENT)
    return *id;
  // Most runtimes write names for people, in which a dot or an at sign is no symbol's suffix.
  bool is_mangled = str_starts_with(code.name, STR("_Z")) || str_starts_with(code.name, STR("_R"));
  FunctionNames names = {.name = code.name, .full_name = code.name};
  *id = add_function(rows, range->start, is_mangled ? demangle_symbol(&arena, code.name) : names);
  keep_bytes(rows->profile, *id, range->start, code.bytes);
  AUTO_VEC JitLines lines = jit_logs_lines(logs, range, &arena);
  keep_lines(rows, *id, &lines);
  return *id;
}

FunctionId generated_rows_nameless(GeneratedRows *rows, const JournalFunction *function,
                                   uint32_t process_id) {
  uint32_t *id = map_slot(&rows->nameless, (MapKey){function->entry, function->first_run_ns});
  if (*id != MAP_ABSENT)
    return *id;
  AUTO_ARENA Arena arena = {0};
  FunctionNames names = {.name = STR("(other generated code)")};
  names.full_name = names.name;
  if (function->entry) {
    names.name = str_format(&arena, "generated+%#" PRIx64, function->entry);
    names.full_name = str_format(&arena, "%s in process %" PRIu32, names.name.data, process_id);
  }
  rows->profile->objects.items[rows->object].flags |= OBJECT_LACKS_SYMBOLS;
  return *id = add_function(rows, function->entry, names);
}

static int compare_lines(const void *left, const void *right) {
  const GeneratedLine *a = left, *b = right;
  if (a->function != b->function)
    return a->function < b->function ? -1 : 1;
  return (a->address > b->address) - (a->address < b->address);
}

static void add_line(const GeneratedRows *rows, Location *location) {
  GeneratedLine wanted = {.address = location->address, .function = location->function};
  size_t low = 0;
  for (size_t high = rows->lines.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (compare_lines(&rows->lines.items[middle], &wanted) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  const Function *function = &rows->profile->functions.items[location->function];
  bool is_found = low && rows->lines.items[low - 1].function == location->function;
  location->file = is_found ? rows->lines.items[low - 1].file : function->file;
  location->line = is_found ? rows->lines.items[low - 1].line : function->line;
}

void generated_rows_add_lines(GeneratedRows *rows) {
  if (!rows->lines.count) {
    if (rows->object)
      rows->profile->objects.items[rows->object].flags |= OBJECT_LACKS_LINES;
    return;
  }
  VEC_SORT(&rows->lines, compare_lines);
  VEC_EACH (location, &rows->profile->locations)
    if (rows->profile->functions.items[location->function].object == rows->object)
      add_line(rows, location);
}

void generated_rows_free(GeneratedRows *rows) {
  map_free(&rows->named);
  map_free(&rows->nameless);
  VEC_FREE(&rows->lines);
}
