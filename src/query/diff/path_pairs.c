#include "query/diff/path_pairs.h"

#include "base/hash.h"
#include "query/names.h"

enum { MOST_COMPONENTS = 8, WHOLE_PATH = MOST_COMPONENTS + 1 };

typedef struct {
  const Profile *const *profiles;
  const bool *is_file[SIDE_COUNT]; // By string. Null if the items are objects.
  size_t components;
} Paths;

static Str path_of(const Paths *paths, Side side, uint32_t item) {
  const Profile *profile = paths->profiles[side];
  if (paths->is_file[side])
    return paths->is_file[side][item] ? profile_string(profile, item) : STR("");
  return profile_string(profile, profile->objects.items[item].path);
}

static bool key_of_text(Str text, MapKey *key) {
  *key = (MapKey){hash_str(text), text.size};
  return text.size;
}

static bool key_of_tail(void *context, Side side, uint32_t item, MapKey *key) {
  const Paths *paths = context;
  Str path = path_of(paths, side, item);
  size_t start = paths->components == WHOLE_PATH ? 0 : path.size;
  for (size_t left = paths->components; start && (path.data[start - 1] != '/' || --left);)
    start--;
  return key_of_text((Str){path.data + start, path.size - start}, key);
}

static void pair_by_tails(Partners *partners, Paths *paths) {
  partners_join(partners, 0, 0);
  for (paths->components = WHOLE_PATH; paths->components; paths->components--)
    partners_find(partners, key_of_tail, paths);
}

static const bool *find_files(Arena *arena, const Profile *profile) {
  bool *is_file = arena_new(arena, profile->strings.by_id.count, sizeof *is_file);
  VEC_EACH (function, &profile->functions)
    is_file[function->file] = true;
  VEC_EACH (location, &profile->locations)
    is_file[location->file] = true;
  VEC_EACH (call, &profile->inlines)
    is_file[call->file] = is_file[call->call_file] = true;
  return is_file;
}

Partners path_pairs_of_files(Arena *arena, const Profile *const profiles[SIDE_COUNT]) {
  AUTO_ARENA Arena scratch = {0};
  Paths paths = {profiles, .is_file = {find_files(&scratch, profiles[SIDE_BASE]),
                                       find_files(&scratch, profiles[SIDE_NEW])}};
  Partners partners = partners_new(arena, profiles[SIDE_BASE]->strings.by_id.count,
                                   profiles[SIDE_NEW]->strings.by_id.count);
  pair_by_tails(&partners, &paths);
  return partners;
}

// "libfoo" of "libfoo.so.1.2".
static bool key_of_library(void *context, Side side, uint32_t item, MapKey *key) {
  Str name = name_of_path(path_of(context, side, item));
  const char *suffix = name.size ? strstr(name.data, ".so") : NULL;
  return suffix && key_of_text((Str){name.data, (size_t)(suffix - name.data)}, key);
}

// A program may have been renamed, as ./old and ./new are.
static bool key_of_program(void *context, Side side, uint32_t item, MapKey *key) {
  const Paths *paths = context;
  *key = (MapKey){0};
  return paths->profiles[side]->objects.items[item].flags & OBJECT_IS_PROGRAM;
}

Partners path_pairs_of_objects(Arena *arena, const Profile *const profiles[SIDE_COUNT]) {
  Paths paths = {.profiles = profiles};
  Partners partners =
      partners_new(arena, profiles[SIDE_BASE]->objects.count, profiles[SIDE_NEW]->objects.count);
  pair_by_tails(&partners, &paths);
  partners_find(&partners, key_of_library, &paths);
  partners_find(&partners, key_of_program, &paths);
  return partners;
}
