#include "symbols/sources.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MEBIBYTE = 1024 * 1024 };

// Who names a file. A later value overrides an earlier one.
typedef enum { UNNAMED, NAMED_BY_SYSTEM, NAMED_BY_USER, EMBEDDED } Naming;

static void name_file(uint8_t *namings, StringId file, uint8_t naming) {
  if (namings[file] < naming)
    namings[file] = naming;
}

static uint8_t naming_by(const Profile *profile, const Function *function) {
  bool is_system = profile->objects.items[function->object].flags & OBJECT_IS_SYSTEM;
  return is_system ? NAMED_BY_SYSTEM : NAMED_BY_USER;
}

// Returns a Naming for each string.
static uint8_t *find_files(const Profile *profile) {
  uint8_t *namings = memory_new(profile->strings.by_id.count, sizeof *namings);
  AUTO_FREE uint8_t *of_inlines = memory_new(profile->inlines.count, sizeof *of_inlines);
  VEC_EACH (function, &profile->functions)
    name_file(namings, function->file, naming_by(profile, function));
  VEC_EACH (location, &profile->locations) {
    uint8_t naming = naming_by(profile, &profile->functions.items[location->function]);
    name_file(namings, location->file, naming);
    of_inlines[location->inlined] = naming;
  }
  for (size_t id = profile->inlines.count - 1; id > 0; id--) {
    const Inline *call = &profile->inlines.items[id];
    uint8_t naming = of_inlines[id] ? of_inlines[id] : NAMED_BY_SYSTEM;
    name_file(namings, call->file, naming);
    name_file(namings, call->call_file, naming);
    if (of_inlines[call->parent] < naming)
      of_inlines[call->parent] = naming;
  }
  VEC_EACH (source, &profile->sources)
    namings[source->file] = EMBEDDED;
  return namings;
}

static void embed(Profile *profile, StringId file, size_t *room) {
  const char *path = profile_string(profile, file).data;
  struct stat status;
  // Merely opening a device or a pipe can block or have effects.
  if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
    return;
  size_t size = (size_t)status.st_size;
  if (size > SOURCE_SIZE_LIMIT) {
    profile_warn(profile, "%s is not stored in the profile: it is larger than %d MiB", path,
                 SOURCE_SIZE_LIMIT / MEBIBYTE);
    return;
  }
  if (size > *room) {
    profile_warn(profile,
                 "some source files are not stored in the profile: together they exceed %d MiB",
                 SOURCES_TOTAL_LIMIT / MEBIBYTE);
    return;
  }
  FILE *stream = fopen(path, "rbe");
  if (!stream)
    return;
  char *text = arena_new(&profile->arena, size, 1);
  size = fread(text, 1, size, stream);
  if (!ferror(stream)) {
    VEC_PUSH(&profile->sources, (Source){{text, size}, status.st_mtime, file});
    *room -= size;
  }
  fclose(stream);
}

void sources_embed(Profile *profile) {
  size_t string_count = profile->strings.by_id.count;
  AUTO_FREE uint8_t *namings = find_files(profile);
  size_t room = SOURCES_TOTAL_LIMIT;
  for (StringId file = 1; file < string_count; file++)
    if (namings[file] == NAMED_BY_USER)
      embed(profile, file, &room);
  // A system library's relative paths start where it was built, not in our folder.
  for (StringId file = 1; file < string_count; file++)
    if (namings[file] == NAMED_BY_SYSTEM && profile_string(profile, file).data[0] == '/')
      embed(profile, file, &room);
}
