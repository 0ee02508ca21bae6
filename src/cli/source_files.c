#include "cli/source_files.h"

#include "base/memory.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE_BYTES = 64 << 20 };

// A profile may name anything, so devices and pipes are never opened.
static bool read_source(SourceFiles *files, const char *path, Str *text) {
  struct stat status;
  char *contents = NULL;
  gsize size = 0;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
      status.st_size > LARGEST_SOURCE_BYTES)
    return false;
  AUTO_FREE char *admitted = sharing_admit(files->sharing, SHARED_SOURCE, path);
  if (!admitted || !g_file_get_contents(admitted, &contents, &size, NULL))
    return false;
  VEC_PUSH(&files->texts, contents);
  if (files->recorded_s && status.st_mtime > files->recorded_s)
    view_warn(files->view, "%s is newer than the profile, so its lines may not match", path);
  *text = (Str){contents, size};
  return true;
}

Str source_files_find(void *context, Str path) {
  SourceFiles *files = context;
  AUTO_ARENA Arena scratch = {0};
  const char *name = str_copy(&scratch, path).data;
  Str text = STR("");
  for (const char *end = name; *end; end += strcspn(end, "/\\")) {
    end += strspn(end, "/\\");
    for (char **folder = files->folders; folder && *folder; folder++) {
      g_autofree char *candidate = g_build_filename(*folder, end, NULL);
      if (read_source(files, candidate, &text))
        return text;
    }
  }
  read_source(files, name, &text);
  return text;
}

void source_files_free(SourceFiles *files) {
  VEC_EACH (text, &files->texts)
    g_free(*text);
  VEC_FREE(&files->texts);
  g_strfreev(files->folders);
}
