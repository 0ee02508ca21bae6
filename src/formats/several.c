// Reads several files as one profile. Those of one format are joined first, for its `finish`.
#include "base/map.h"
#include "base/str_ends.h"
#include "formats/input.h"
#include "model/merge.h"
#include "model/validate.h"

// A warning, and the files that gave it.
typedef struct {
  const char *first_file;
  size_t file_count;
} Warned;

typedef struct {
  const Format *format;
  Merger *merger;
} Group;

typedef struct {
  VEC(Group) groups;
  Strings warnings;
  VEC(Warned) warned; // By the warning's id.
  size_t file_count;
  Strings warning_kinds;  // Of ranks.
  const char *first_file; // With its events, in the order of their names.
  Str events;
  Strings names; // Of jobs and hosts.
  Map processes; // Of ranks: the file that has each, as an index into `paths`.
  const char *const *paths;
  Arena arena;
} Files;

static void files_free(Files *files) {
  VEC_EACH (group, &files->groups)
    merger_free(group->merger);
  VEC_FREE(&files->groups);
  strings_free(&files->warnings);
  VEC_FREE(&files->warned);
  strings_free(&files->warning_kinds);
  strings_free(&files->names);
  map_free(&files->processes);
  arena_free(&files->arena);
}

// Without a file, the warning is about them all.
static void note_warning(Files *files, const char *file, Str text) {
  StringId id = strings_intern(&files->warnings, text);
  VEC_RESIZE(&files->warned, files->warnings.by_id.count);
  if (!files->warned.items[id].file_count++)
    files->warned.items[id].first_file = file;
}

// A thousand ranks give one warning with a thousand different figures. The first stands for all,
// however the files are grouped as they are merged.
static void note_rank_warning(Files *files, Str text) {
  const Str prefix = STR("in one rank or more: ");
  AUTO_VEC VEC(char) kind = {0};
  str_take_prefix(&text, prefix);
  for (size_t i = 0; i < text.size; i++)
    if (!strchr("0123456789,.", text.data[i]))
      VEC_PUSH(&kind, text.data[i]);
  size_t known_count = files->warning_kinds.by_id.count;
  if (strings_intern(&files->warning_kinds, (Str){kind.items, kind.count}) == known_count)
    note_warning(files, NULL, str_format(&files->arena, "%s%.*s", prefix.data, STR_ARGS(text)));
}

static void note_warnings(Files *files, const char *file, const Profile *profile) {
  VEC_EACH (warning, &profile->warnings)
    if (profile->parts.count && profile->parts.items->rank)
      note_rank_warning(files, profile_string(profile, *warning));
    else
      note_warning(files, file, profile_string(profile, *warning));
}

static void give_warnings(const Files *files, Profile *profile) {
  for (StringId id = 1; id < files->warned.count; id++) {
    const Warned *warned = &files->warned.items[id];
    const char *text = strings_get(&files->warnings, id).data;
    if (!warned->first_file || warned->file_count == files->file_count)
      profile_warn(profile, "%s", text);
    else if (warned->file_count == 1)
      profile_warn(profile, "%s: %s", warned->first_file, text);
    else
      profile_warn(profile, "%s and %zu more: %s", warned->first_file, warned->file_count - 1,
                   text);
  }
}

static Merger *merger_for(Files *files, const Format *format) {
  VEC_EACH (group, &files->groups)
    if (group->format == format)
      return group->merger;
  Group group = {format, merger_new()};
  VEC_PUSH(&files->groups, group);
  return group.merger;
}

// So that --by thread tells the files apart.
static void name_parts(Profile *profile, const char *file) {
  VEC_EACH (part, &profile->parts)
    if (!part->command && !part->process_id)
      part->command = profile_intern(profile, str_from(file));
}

static int compare_texts(const void *left, const void *right) {
  return str_compare(*(const Str *)left, *(const Str *)right);
}

static Str list_events(Arena *arena, const Profile *profile) {
  AUTO_VEC VEC(Str) names = {0};
  VEC_EACH (event, &profile->events)
    VEC_PUSH(&names, profile_string(profile, event->name));
  VEC_SORT(&names, compare_texts);
  Str list = STR("");
  VEC_EACH (name, &names)
    list = str_format(arena, "%s%s%s", list.data, list.size ? " " : "", name->data);
  return list;
}

static bool check_events(Files *files, const char *path, const Profile *profile, Error *error) {
  AUTO_ARENA Arena scratch = {0};
  Str events = list_events(&scratch, profile);
  if (!files->first_file) {
    files->first_file = path;
    files->events = str_copy(&files->arena, events);
  }
  return str_equal(events, files->events) ||
         error_set(error,
                   "the events differ: %s has %s, but %s has %s; record all with the same command "
                   "and options",
                   files->first_file, files->events.data, path, events.data);
}

// In a tree of merges, a rank's file is easily given again beside a sum that has it.
static bool check_ranks(Files *files, uint32_t file, const Profile *profile, Error *error) {
  VEC_EACH (part, &profile->parts) {
    if (!part->rank)
      continue;
    MapKey key = {map_pack(strings_intern(&files->names, profile_string(profile, part->job)),
                           strings_intern(&files->names, profile_string(profile, part->host))),
                  map_pack(part->rank, part->process_id)};
    uint32_t *first = map_slot(&files->processes, key);
    if (*first != MAP_ABSENT && *first != file)
      return error_set(error, "%s and %s both hold one run of rank %u, which would count twice",
                       files->paths[*first], files->paths[file], part->rank - 1);
    *first = file;
  }
  return true;
}

static bool add_file(Files *files, uint32_t file, const ReadOptions *options, Error *error) {
  const char *path = files->paths[file];
  AUTO_INPUT Input *input = input_open(path, options, error);
  if (!input)
    return false;
  bool is_strict = options && options->needs_same_events;
  // Callgrind leaves an empty file beside those of the threads.
  if (!is_strict && !input_peek(input, 1).size && input_check(input, error)) {
    note_warning(files, input_name(input), STR("the file is empty, and was left out"));
    return true;
  }
  const Format *format = NULL;
  AUTO_PROFILE Profile *profile = formats_read_unfinished(input, &format, error);
  if (!profile || (is_strict && !check_events(files, path, profile, error)) ||
      !check_ranks(files, file, profile, error))
    return false;
  name_parts(profile, input_name(input));
  note_warnings(files, input_name(input), profile);
  return merger_add(merger_for(files, format), profile, error) ||
         error_prefix(error, "%s cannot be added to the other files: ", input_name(input));
}

static Profile *finish(Merger **merger, const Format *format, Error *error) {
  Profile *profile = merger_finish(*merger);
  *merger = NULL;
  if (profile_validate(profile, error) && (!format || formats_finish(format, profile, error)))
    return profile;
  profile_free(profile);
  return NULL;
}

static Profile *join_groups(Files *files, Error *error) {
  if (files->groups.count == 1)
    return finish(&files->groups.items->merger, files->groups.items->format, error);
  Merger *whole = merger_new();
  VEC_EACH (group, &files->groups) {
    AUTO_PROFILE Profile *profile = finish(&group->merger, group->format, error);
    if (!profile || !merger_add(whole, profile, error)) {
      merger_free(whole);
      return NULL;
    }
    note_warnings(files, NULL, profile);
  }
  return finish(&whole, NULL, error);
}

static Profile *read_several(const char *const *paths, size_t count, const ReadOptions *options,
                             Error *error) {
  __attribute__((cleanup(files_free))) Files files = {.file_count = count, .paths = paths};
  strings_init(&files.warnings);
  strings_init(&files.warning_kinds);
  strings_init(&files.names);
  for (uint32_t i = 0; i < count; i++)
    if (!add_file(&files, i, options, error))
      return NULL;
  if (!files.groups.count) {
    error_set(error, "%s: the file is empty, and so are the others", paths[0]);
    return NULL;
  }
  Profile *profile = join_groups(&files, error);
  if (profile)
    give_warnings(&files, profile);
  else
    error_prefix(error, "%s and %zu more: ", paths[0], count - 1);
  return profile;
}

Profile *formats_read_files(const char *const *paths, size_t count, const ReadOptions *options,
                            Error *error) {
  if (count > 1)
    return read_several(paths, count, options, error);
  AUTO_INPUT Input *input = input_open(paths[0], options, error);
  return input ? formats_read_input(input, NULL, error) : NULL;
}
