#include "profile_files.h"

#include <ftw.h>
#include <string.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
  (void)file, (void)kind, (void)place;
  return remove(path);
}

static void remove_folder(void) {
  enum { OPEN_FOLDER_LIMIT = 8 };
  nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

char *profile_files_path(const char *name) {
  if (!folder) {
    folder = g_dir_make_tmp("quern-test-XXXXXX", NULL);
    g_assert_nonnull(folder);
    atexit(remove_folder);
  }
  return g_build_filename(folder, name, NULL);
}

Profile *profile_files_try(Str content, Error *error) {
  g_autofree char *path = profile_files_path("input");
  remove(path); // Some file systems flush a file that is truncated and rewritten.
  g_assert_true(g_file_set_contents_full(path, content.data, (gssize)content.size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return formats_read(path, error);
}

Profile *profile_files_read(Str content) {
  Error error;
  Profile *profile = profile_files_try(content, &error);
  if (!profile)
    g_error("%s", error.message);
  return profile;
}

void profile_files_assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    g_error("'%s' is not in:\n%s", part, text);
}

void profile_files_assert_refused(Str content, const char *cause) {
  Error error;
  if (profile_files_try(content, &error))
    g_error("the input was read, and not refused with '%s'", cause);
  profile_files_assert_contains(error.message, "/input: ");
  profile_files_assert_contains(error.message, cause);
}

GString *profile_files_write(const Profile *profile, const char *format) {
  Error error;
  char *bytes;
  size_t size;
  FILE *stream = open_memstream(&bytes, &size);
  g_assert_true(formats_find_writer(format, &error)->write(profile, stream, &error));
  g_assert_cmpint(fclose(stream), ==, 0);
  GString *content = g_string_new_len(bytes, (gssize)size);
  free(bytes);
  return content;
}
