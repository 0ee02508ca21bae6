#include "formats/callgrind/export_names.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "formats/callgrind/notes.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define UNKNOWN_NAME STR("???")

Str export_names_clean(ExportNames *names, Str text) {
  char *clean = arena_new(&names->arena, text.size + 1, 1);
  for (char *end = clean; text.size;) {
    const char *start = text.data;
    if (utf8_is_control(utf8_next(&text)))
      *end++ = ' ';
    else
      end = mempcpy(end, start, (size_t)(text.data - start));
  }
  return str_from(g_strstrip(clean));
}

Str export_name(ExportNames *names, StringId name) {
  Str clean = export_names_clean(names, profile_string(names->profile, name));
  return clean.size ? clean : UNKNOWN_NAME;
}

// Remembers the names given out within each scope, and how often each was asked for.
typedef struct {
  Strings texts;
  Map uses;
} TakenNames;

static Str make_distinct(ExportNames *names, TakenNames *taken, Str scope, Str name,
                         const char *separator) {
  StringId scope_id = strings_intern(&taken->texts, scope);
  for (;;) {
    uint32_t *uses =
        map_slot(&taken->uses, (MapKey){scope_id, strings_intern(&taken->texts, name)});
    *uses = *uses == MAP_ABSENT ? 1 : *uses + 1;
    if (*uses == 1)
      return name;
    name = str_format(&names->arena, "%s%s%" PRIu32, name.data, separator, *uses);
  }
}

static void name_events(ExportNames *names, TakenNames *taken) {
  const Profile *profile = names->profile;
  for (size_t id = 0; id < profile->events.count; id++) {
    Str name = str_copy(&names->arena, export_name(names, profile->events.items[id].name));
    g_strdelimit((char *)name.data, " #", '_');
    names->event_names[id] = make_distinct(names, taken, STR(""), name, "_");
  }
}

typedef struct {
  int64_t self_cost;
  FunctionId function;
} Claim;

static int compare_claims(const void *first, const void *second) {
  const Claim *a = first, *b = second;
  if (a->self_cost != b->self_cost)
    return a->self_cost > b->self_cost ? -1 : 1;
  return (a->function > b->function) - (a->function < b->function);
}

// The costliest function has the first claim to a name.
static Claim *order_claims(const Profile *profile) {
  Claim *claims = memory_new(profile->functions.count, sizeof *claims);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    claims[id].function = id;
  for (size_t row = 0; row < profile->costs.count; row++) {
    FunctionId function = profile->locations.items[profile->costs.items[row].location].function;
    claims[function].self_cost += profile_cost_values(profile, row)[0];
  }
  qsort(claims, profile->functions.count, sizeof *claims, compare_claims);
  return claims;
}

// callgrind_annotate joins functions that differ only in their objects, and KCachegrind those
// that differ only in their files' folders.
static void name_functions(ExportNames *names, TakenNames *taken) {
  const Profile *profile = names->profile;
  AUTO_FREE Claim *claims = order_claims(profile);
  for (size_t i = 0; i < profile->functions.count; i++) {
    FunctionId id = claims[i].function;
    const Function *function = &profile->functions.items[id];
    Str file = export_name(names, function->file);
    const char *slash = strrchr(file.data, '/');
    Str name = export_name(names, function->full_name ? function->full_name : function->name);
    names->function_names[id] =
        names->style.is_export
            ? make_distinct(names, taken, slash ? str_from(slash + 1) : file, name, " ~")
            : name;
  }
}

void export_names_init(ExportNames *names, const Profile *profile, CallgrindStyle style,
                       FILE *stream) {
  *names = (ExportNames){.profile = profile, .style = style, .stream = stream};
  Arena *arena = &names->arena;
  names->event_names = arena_new(arena, profile->events.count, sizeof(Str));
  names->function_names = arena_new(arena, profile->functions.count, sizeof(Str));
  names->object_is_defined = arena_new(arena, profile->objects.count, sizeof(bool));
  names->file_is_defined = arena_new(arena, profile->strings.by_id.count, sizeof(bool));
  names->function_is_defined = arena_new(arena, profile->functions.count, sizeof(bool));
  TakenNames taken = {0};
  strings_init(&taken.texts);
  name_events(names, &taken);
  name_functions(names, &taken);
  strings_free(&taken.texts);
  map_free(&taken.uses);
}

void export_names_free(ExportNames *names) {
  arena_free(&names->arena);
}

// After an id, a name that itself starts like "(1)" is safe.
static void define(ExportNames *names, const char *key, uint32_t id, bool *is_defined, Str name) {
  is_defined[id] = names->style.compresses_names;
  if (is_defined[id])
    fprintf(names->stream, "%s=(%" PRIu32 ") %s\n", key, names->style.first_id + id, name.data);
  else
    fprintf(names->stream, "%s=%s\n", key, name.data);
}

static void refer(ExportNames *names, const char *key, uint32_t id) {
  fprintf(names->stream, "%s=(%" PRIu32 ")\n", key, names->style.first_id + id);
}

void export_object(ExportNames *names, const char *key, ObjectId object) {
  if (names->object_is_defined[object])
    refer(names, key, object);
  else
    define(names, key, object, names->object_is_defined,
           export_name(names, names->profile->objects.items[object].path));
}

void export_file(ExportNames *names, const char *key, StringId file) {
  if (names->file_is_defined[file]) {
    refer(names, key, file);
    return;
  }
  Str path = profile_string(names->profile, file), clean = export_name(names, file);
  if (names->style.is_export && file &&
      (!str_equal(path, clean) || str_equal(path, UNKNOWN_NAME))) {
    fprintf(names->stream, NOTE_MARK "file %" PRIu32, file);
    notes_write_text(path, names->stream);
    fputc('\n', names->stream);
  }
  define(names, key, file, names->file_is_defined, clean);
}

void export_function(ExportNames *names, const char *key, FunctionId function) {
  if (names->function_is_defined[function])
    refer(names, key, function);
  else
    define(names, key, function, names->function_is_defined, names->function_names[function]);
}
