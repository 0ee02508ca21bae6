#include "symbols/source_paths.h"

#include "base/memory.h"
#include "symbols/file_times.h"
#include "symbols/line_table.h"
#include "symbols/sources.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_system(const char *path) {
  static const char *const system[] = {"/usr/", "/lib/",  "/lib32/",     "/lib64/",     "/libx32/",
                                       "/bin/", "/sbin/", "/nix/store/", "/gnu/store/", "/snap/"};
  // People build here, above all in containers.
  static const char *const own[] = {"/usr/src/", "/usr/local/src/", "/usr/home/"};
  for (size_t i = 0; i < COUNT_OF(own); i++)
    if (g_str_has_prefix(path, own[i]))
      return false;
  for (size_t i = 0; i < COUNT_OF(system); i++)
    if (g_str_has_prefix(path, system[i]))
      return true;
  return false;
}

// A relative path, as -ffile-prefix-map leaves, stays relative.
static char *normalise_relative(const char *path) {
  g_auto(GStrv) steps = g_strsplit(path, "/", 0);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **step = steps; *step; step++) {
    if (!strcmp(*step, "..") && kept->len && strcmp(kept->pdata[kept->len - 1], "..") != 0)
      g_ptr_array_set_size(kept, (int)kept->len - 1);
    else if (**step && strcmp(*step, ".") != 0)
      g_ptr_array_add(kept, *step);
  }
  g_ptr_array_add(kept, NULL);
  return g_strjoinv("/", (char **)kept->pdata);
}

static char *normalise(const char *path) {
  if (!g_path_is_absolute(path))
    return normalise_relative(path);
  char *plain = g_canonicalize_filename(path, "/");
  // After a symbolic link, ".." does not undo the step before it.
  if (strstr(path, "/../") && access(plain, F_OK)) {
    AUTO_FREE char *real = realpath(path, NULL);
    if (real) {
      g_free(plain);
      return g_strdup(real);
    }
  }
  return plain;
}

static bool fails_checksum(const char *path, const uint8_t *md5) {
  g_autofree char *text = NULL;
  size_t size;
  if (!g_file_get_contents(path, &text, &size, NULL))
    return false;
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  g_checksum_update(checksum, (const guchar *)text, (gssize)size);
  uint8_t digest[MD5_SIZE];
  size_t digest_size = sizeof digest;
  g_checksum_get_digest(checksum, digest, &digest_size);
  return memcmp(digest, md5, digest_size) != 0;
}

// Assemblers write zeroes for a file whose checksum they do not have.
static bool is_checksum(const uint8_t *md5) {
  static const uint8_t unknown[MD5_SIZE];
  return md5 && memcmp(md5, unknown, sizeof unknown) != 0;
}

static bool has_changed(const char *path, const uint8_t *md5, struct timespec built) {
  struct stat status;
  if (path_is_system(path) || stat(path, &status) || !S_ISREG(status.st_mode) ||
      status.st_size > SOURCE_SIZE_LIMIT)
    return false;
  if (is_checksum(md5))
    return fails_checksum(path, md5);
  return file_time_is_after(status.st_mtim, built);
}

StringId source_paths_add(SourcePaths *paths, const char *path, const uint8_t *md5) {
  g_autofree char *normal = normalise(path);
  StringId id = profile_intern(paths->profile, str_from(normal));
  uint32_t *seen = map_slot(&paths->seen, (MapKey){.first = id});
  if (*seen == MAP_ABSENT && has_changed(normal, md5, paths->built))
    VEC_PUSH(&paths->changed, id);
  *seen = id;
  return id;
}

void source_paths_finish(SourcePaths *paths, const char *binary_path) {
  if (paths->changed.count) {
    size_t others = paths->changed.count - 1;
    g_autofree char *more = g_strdup_printf(" and %zu more", others);
    profile_warn(paths->profile,
                 "%s%s changed after %s was built, so costs may be shown on the wrong lines; "
                 "rebuild and record again",
                 profile_string(paths->profile, paths->changed.items[0]).data, others ? more : "",
                 binary_path);
  }
  map_free(&paths->seen);
  VEC_FREE(&paths->changed);
}
