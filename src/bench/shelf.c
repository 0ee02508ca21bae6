#include "bench/shelf.h"

#include "bench/results_json.h"
#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>

#define SHELF_FOLDER ".quern-bench"
#define RESULTS_FILE "baseline.json"
#define SHELF_LATEST ".latest" // No baseline's folder begins with a dot.

enum { LONGEST_NAME = 80, FOLDER_MODE = 0777 };

// A branch's name may hold slashes.
static Str file_name_of(Arena *arena, const char *name) {
  bool has_dot = *name == '.';
  g_autofree char *escaped = g_uri_escape_string(name + has_dot, "+@,=", true);
  return str_format(arena, "%s%s", has_dot ? "%2E" : "", escaped);
}

const char *shelf_folder(Arena *arena, const char *root, const char *name) {
  bool is_here = !strcmp(root, ".");
  return str_format(arena, "%s%s" SHELF_FOLDER "/%s", is_here ? "" : root, is_here ? "" : "/",
                    name ? file_name_of(arena, name).data : SHELF_LATEST)
      .data;
}

const char *shelf_profile(Arena *arena, const char *folder, const char *benchmark, Method method) {
  return str_format(arena, "%s/%s.%s.quern", folder, file_name_of(arena, benchmark).data,
                    METHOD_NAMES[method])
      .data;
}

bool shelf_check_name(const char *name, Error *error) {
  return (*name && strlen(name) <= LONGEST_NAME && g_utf8_validate(name, -1, NULL)) ||
         error_set(error, "a baseline's name has 1 to %d bytes of UTF-8", LONGEST_NAME);
}

static bool read_folder(const char *folder, Results *results, Error *error) {
  g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL), *text = NULL;
  g_autoptr(GError) failure = NULL;
  if (!g_file_get_contents(path, &text, NULL, &failure))
    return error_set(error, "%s", failure->message);
  if (!results_read_json(results, text, error))
    return error_prefix(error, "%s: ", path);
  // The folder may have been renamed.
  g_autofree char *own = g_path_get_basename(folder), *name = g_uri_unescape_string(own, NULL);
  results->name = str_copy(&results->arena, str_from(name ?: own)).data;
  return true;
}

bool shelf_read(const char *root, const char *name, Results *results, Error *error) {
  const char *folder = shelf_folder(&results->arena, root, name);
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    return error_set(error,
                     "there is no baseline named '%s' in %s/" SHELF_FOLDER "; --list shows those "
                     "that there are, and --save makes one",
                     name, root);
  return read_folder(folder, results, error);
}

static int compare_ages(const void *left, const void *right) {
  const Results *a = left, *b = right;
  return a->saved_s != b->saved_s ? (a->saved_s < b->saved_s ? -1 : 1)
                                  : strverscmp(a->name, b->name);
}

bool shelf_read_all(const char *root, Baselines *baselines, Error *error) {
  g_autofree char *shelf = g_build_filename(root, SHELF_FOLDER, NULL);
  g_autoptr(GDir) folder = g_dir_open(shelf, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(shelf, name, NULL);
    g_autofree char *file = g_build_filename(path, RESULTS_FILE, NULL);
    if (*name == '.' || !g_file_test(file, G_FILE_TEST_EXISTS))
      continue;
    size_t index = VEC_PUSH(baselines, (Results){0});
    if (!read_folder(path, &baselines->items[index], error))
      return false;
  }
  VEC_SORT(baselines, compare_ages);
  return true;
}

void shelf_free_all(Baselines *baselines) {
  VEC_EACH (results, baselines)
    results_free(results);
  VEC_FREE(baselines);
}

const char *shelf_begin(Arena *arena, const char *root, Error *error) {
  const char *parent = root ? str_format(arena, "%s/" SHELF_FOLDER, root).data : g_get_tmp_dir();
  g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
  char *draft = (char *)str_format(arena, "%s/.quern-draft-XXXXXX", absolute).data;
  if ((g_mkdir(parent, FOLDER_MODE) != 0 && errno != EEXIST) ||
      !g_mkdtemp_full(draft, root ? FOLDER_MODE : S_IRWXU)) {
    error_set(error, "cannot write in %s: %s", parent, strerror(errno));
    return NULL;
  }
  return draft;
}

// Not every file system can exchange two names. Either way, the old one is left as `draft`.
static bool exchange(const char *draft, const char *folder) {
  if (renameat2(AT_FDCWD, draft, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
    return true;
  g_autofree char *aside = g_strconcat(draft, "-old", NULL);
  bool has_old = rename(folder, aside) == 0, is_done = rename(draft, folder) == 0;
  int cause = errno;
  if (has_old)
    rename(aside, is_done ? draft : folder);
  errno = cause;
  return is_done;
}

bool shelf_commit(const char *draft, const char *folder, const Results *results, Error *error) {
  g_autofree char *path = g_build_filename(draft, RESULTS_FILE, NULL);
  Output *output = output_open(path, error);
  if (!output)
    return false;
  Json json = {.stream = output_stream(output)};
  json_begin_object(&json);
  results_write_json(&json, results);
  json_end_object(&json);
  return output_commit(output, error) &&
         (exchange(draft, folder) ||
          error_set(error, "cannot replace %s: %s", folder, strerror(errno)));
}

void shelf_discard(const char *draft) {
  g_autoptr(GDir) folder =
      g_file_test(draft, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(draft, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(draft, name, NULL);
    g_unlink(path);
  }
  g_remove(draft);
}
