#include "record/sensors/system_files.h"

#include "base/radix.h"
#include "base/str_ends.h"
#include "base/vec.h"

#include <fnmatch.h>
#include <math.h>

const char *system_path(Arena *arena, const char *path) {
  return str_format(arena, "%s%s", getenv("QUERN_SYSTEM_ROOT") ?: "", path).data;
}

const char *system_text(Arena *arena, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  return str_copy(arena, str_trim(str_from(text))).data;
}

const char *system_link_name(Arena *arena, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL),
                  *target = g_file_read_link(path, NULL);
  return str_copy(arena, str_from(target ? basename(target) : NULL)).data;
}

double system_number(const char *folder, const char *name) {
  AUTO_ARENA Arena arena = {0};
  gint64 number;
  return folder && g_ascii_string_to_signed(system_text(&arena, folder, name), DECIMAL, G_MININT64,
                                            G_MAXINT64, &number, NULL)
             ? (double)number
             : NAN;
}

static int compare_paths(const void *left, const void *right) {
  return strverscmp(*(char *const *)left, *(char *const *)right);
}

char **system_list(Arena *arena, const char *folder, const char *pattern) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  AUTO_VEC VEC(char *) found = {0};
  for (const char *name; entries && (name = g_dir_read_name(entries));)
    if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
      VEC_PUSH(&found, (char *)str_format(arena, "%s/%s", folder, name).data);
  VEC_SORT(&found, compare_paths);
  char **paths = (char **)arena_new(arena, found.count + 1, sizeof *paths), **next = paths;
  VEC_EACH (path, &found)
    *next++ = *path;
  return paths;
}
