#include "formats/callgrind/names.h"

#include "base/memory.h"
#include "symbols/short_name.h"

#define UNKNOWN_NAME STR("???")

// A key in `by_id` beside the kinds of names.
enum { DECLARED_FILE = NAME_OF_FUNCTION + 1 };

enum { SMALL_ID_LIMIT = 1 << 20 };

void names_free(Names *names) {
  for (size_t kind = 0; kind < COUNT_OF(names->small_ids); kind++)
    VEC_FREE(&names->small_ids[kind]);
  VEC_FREE(&names->first_functions);
  map_free(&names->by_id);
  map_free(&names->objects);
  map_free(&names->functions);
  VEC_FREE(&names->facts);
}

void names_declare_file(Names *names, uint32_t id, StringId path) {
  *map_slot(&names->by_id, (MapKey){DECLARED_FILE, id}) = path;
}

static StringId intern_name(Names *names, NameKind kind, Str text) {
  if (kind != NAME_OF_FUNCTION && str_equal(text, UNKNOWN_NAME))
    return STRING_EMPTY;
  return profile_intern(names->profile, text);
}

// Like map_slot().
static StringId *id_slot(Names *names, NameKind kind, uint64_t id) {
  if (id >= SMALL_ID_LIMIT)
    return map_slot(&names->by_id, (MapKey){kind, id});
  __auto_type ids = &names->small_ids[kind];
  while (ids->count <= id)
    VEC_PUSH(ids, MAP_ABSENT);
  return &ids->items[id];
}

bool names_read(Names *names, NameKind kind, Cursor at, Name *name, Error *error) {
  scan_blanks(&at);
  Cursor start = at;
  uint64_t id;
  if (!scan_char(&at, '(') || !scan_number(&at, &id) || !scan_char(&at, ')')) {
    if (at > start + 1 && !*at)
      return scan_fail(at, "')' after the name's id", error);
    *name = (Name){intern_name(names, kind, scan_rest(&start)), NAME_HAS_NO_ID};
    return true;
  }

  bool has_blank = is_blank(*at);
  Str text = scan_rest(&at);
  StringId declared = kind == NAME_OF_FILE && names->ids_are_rows && text.size
                          ? map_get(&names->by_id, (MapKey){DECLARED_FILE, id})
                          : MAP_ABSENT;
  uint32_t *known = id_slot(names, kind, id);
  if (declared != MAP_ABSENT)
    *known = declared;
  else if (text.size || (*known == MAP_ABSENT && has_blank)) // "(7) " defines an empty name.
    *known = intern_name(names, kind, text);
  if (*known == MAP_ABSENT)
    return scan_fail(start, "a name, or an id that is already defined", error);
  *name = (Name){*known, id < NAME_HAS_NO_ID ? (uint32_t)id : NAME_HAS_NO_ID};
  return true;
}

static ObjectId find_object(Names *names, StringId path) {
  if (!path)
    return OBJECT_UNKNOWN;
  uint32_t *id = map_slot(&names->objects, (MapKey){path, 0});
  if (*id == MAP_ABSENT)
    *id = (ObjectId)VEC_PUSH(&names->profile->objects, (Object){.path = path});
  return *id;
}

static FunctionId add_function(Names *names, const FunctionName *name) {
  Profile *profile = names->profile;
  Str full_name = profile_string(profile, name->function.text);
  if (!full_name.size)
    full_name = UNKNOWN_NAME;
  if (!name->object.text && !name->file.text && str_equal(full_name, UNKNOWN_NAME))
    return FUNCTION_UNKNOWN;
  StringId full_id = name->function.text ? name->function.text : profile_intern(profile, full_name);
  AUTO_ARENA Arena arena = {0};
  Str shorter = short_name(&arena, full_name);
  Function function = {
      .name = str_equal(shorter, full_name) ? full_id : profile_intern(profile, shorter),
      .full_name = full_id,
      .object = find_object(names, name->object.text),
      .file = name->file.text,
  };
  return (FunctionId)VEC_PUSH(&profile->functions, function);
}

// Like map_slot(). Most names are those of one function.
static FunctionId *function_slot(Names *names, const FunctionName *name) {
  while (names->first_functions.count <= name->function.text)
    VEC_PUSH(&names->first_functions, (FirstFunction){.id = MAP_ABSENT});
  FirstFunction *first = &names->first_functions.items[name->function.text];
  if (first->id == MAP_ABSENT)
    *first = (FirstFunction){name->object.text, name->file.text, MAP_ABSENT};
  if (first->object == name->object.text && first->file == name->file.text)
    return &first->id;
  MapKey key = {map_pack(name->object.text, name->file.text), name->function.text};
  return map_slot(&names->functions, key);
}

FunctionId names_function(Names *names, const FunctionName *name) {
  FunctionId *id = function_slot(names, name);
  if (names->ids_are_rows && name->function.id < names->profile->functions.count)
    *id = name->function.id;
  else if (*id == MAP_ABSENT)
    *id = add_function(names, name);
  return *id;
}

FunctionFacts *names_facts(Names *names, FunctionId function) {
  if (function >= names->facts.count)
    VEC_RESIZE(&names->facts, names->profile->functions.count);
  return &names->facts.items[function];
}

static bool lacks_own_place(Names *names, FunctionId function) {
  const FunctionFacts *facts = names_facts(names, function);
  return function != FUNCTION_UNKNOWN && !facts->has_lines && !facts->has_stated_file;
}

// Maps a key to its only function, or to FUNCTION_UNKNOWN once it has several.
static void add_candidate(Map *candidates, MapKey key, FunctionId function) {
  uint32_t *known = map_slot(candidates, key);
  *known = *known == MAP_ABSENT ? function : FUNCTION_UNKNOWN;
}

// Sets each function's replacement, mostly itself. Returns whether any differs.
static bool find_replacements(Names *names, FunctionId *replacements) {
  const uint64_t any_object = UINT64_MAX;
  __auto_type functions = &names->profile->functions;
  AUTO_FREE bool *is_sought = memory_new(names->profile->strings.by_id.count, sizeof *is_sought);
  for (FunctionId id = 1; id < functions->count; id++)
    is_sought[functions->items[id].full_name] |= lacks_own_place(names, id);
  AUTO_MAP Map candidates = {0};
  for (FunctionId id = 1; id < functions->count; id++) {
    const Function *function = &functions->items[id];
    if (is_sought[function->full_name] && names_facts(names, id)->has_lines) {
      add_candidate(&candidates, (MapKey){function->full_name, function->object}, id);
      add_candidate(&candidates, (MapKey){function->full_name, any_object}, id);
    }
  }
  bool any_differs = false;
  for (FunctionId id = 1; id < functions->count; id++) {
    const Function *function = &functions->items[id];
    replacements[id] = id;
    if (!lacks_own_place(names, id))
      continue;
    FunctionId match = map_get(&candidates, (MapKey){function->full_name, function->object});
    if (match == MAP_ABSENT)
      match = map_get(&candidates, (MapKey){function->full_name, any_object});
    if (match != MAP_ABSENT && match != FUNCTION_UNKNOWN) {
      replacements[id] = match;
      any_differs = true;
    }
  }
  return any_differs;
}

void names_join_callees(Names *names) {
  Profile *profile = names->profile;
  size_t old_count = profile->functions.count;
  AUTO_FREE FunctionId *replacements = memory_new(old_count, sizeof *replacements);
  if (!find_replacements(names, replacements))
    return;
  AUTO_FREE FunctionId *new_ids = memory_new(old_count, sizeof *new_ids);
  profile->functions.count = 0;
  for (FunctionId id = 0; id < old_count; id++) {
    if (replacements[id] == id) {
      new_ids[id] = (FunctionId)profile->functions.count++;
      profile->functions.items[new_ids[id]] = profile->functions.items[id];
    }
  }
  VEC_EACH (call, &profile->calls)
    call->callee = new_ids[replacements[call->callee]];
  VEC_EACH (location, &profile->locations)
    location->function = new_ids[replacements[location->function]];
}
