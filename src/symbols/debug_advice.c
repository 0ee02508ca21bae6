#include "symbols/debug_advice.h"

#include "base/memory.h"
#include "model/profile.h"

#include <glib.h>
#include <string.h>

#define PACKAGE_LISTS "/var/lib/dpkg/info/"

// A list may name /bin or /lib, which have become links to the same folders in /usr.
static bool package_has_file(const char *package, const char *file) {
  static const char *const suffixes[] = {":amd64.list", ":arm64.list", ".list"};
  g_autofree char *line_end =
      g_strconcat(g_str_has_prefix(file, "/usr/") ? file + strlen("/usr") : file, "\n", NULL);
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    g_autofree char *path = g_strconcat(PACKAGE_LISTS, package, suffixes[i], NULL);
    g_autofree char *list = NULL;
    if (g_file_get_contents(path, &list, NULL, NULL) && strstr(list, line_end))
      return true;
  }
  return false;
}

// By Debian's policy, libfoo.so.1.2 is in libfoo1, and libfoo2.so.3 in libfoo2-3.
static char *package_by_policy(const char *file_name) {
  char *name = g_strdelimit(g_ascii_strdown(file_name, -1), "_", '-');
  const char *suffix = strstr(name, ".so.");
  if (!suffix || suffix == name)
    return name;
  const char *version = suffix + strlen(".so.");
  char *package =
      g_strdup_printf("%.*s%s%.*s", (int)(suffix - name), name,
                      g_ascii_isdigit(suffix[-1]) ? "-" : "", (int)strcspn(version, "."), version);
  g_free(name);
  return package;
}

// Searching every package's list takes longer than many runs, so only likely ones are read.
static Str find_package(Arena *arena, const char *path) {
  g_autofree char *file_name = g_path_get_basename(path);
  g_autofree char *usual = package_by_policy(file_name);
  g_autofree char *minimal = g_strconcat(usual, "-minimal", NULL);
  const char *const likely[] = {usual, minimal, "libc6", "coreutils"};
  for (size_t i = 0; i < COUNT_OF(likely); i++)
    if (package_has_file(likely[i], path))
      return str_copy(arena, str_from(likely[i]));
  return (Str){0};
}

static Str package_advice(Arena *arena, const char *path) {
  if (!g_file_test(PACKAGE_LISTS, G_FILE_TEST_IS_DIR))
    return STR("install its debug package, which most distributions name PACKAGE-debuginfo");
  Str package = find_package(arena, path);
  if (str_equal(package, STR("libc6")))
    return STR("install libc6-dbg");
  Str minimal = STR("-minimal");
  if (str_starts_with(package, STR("python3.")) && str_ends_with(package, minimal))
    return str_format(arena, "install %.*s-dbg", (int)(package.size - minimal.size), package.data);
  if (package.size)
    return str_format(arena, "install %.*s-dbgsym from your distribution's debug archive",
                      STR_ARGS(package));
  g_autofree char *file_name = g_path_get_basename(path);
  g_autofree char *pattern = g_strconcat("*/", file_name, NULL);
  g_autofree char *quoted = g_shell_quote(pattern);
  return str_format(arena, "find its package with `dpkg -S %s`, and install that name plus -dbgsym",
                    quoted);
}

Str debug_advice(Arena *arena, const char *path, uint32_t flags, bool is_stripped) {
  if (!(flags & OBJECT_LACKS_LINES) && !(is_stripped && (flags & OBJECT_LACKS_SYMBOLS)))
    return (Str){0};
  if ((flags & OBJECT_IS_SYSTEM) && !g_str_has_prefix(path, "/usr/local/"))
    return package_advice(arena, path);
  return is_stripped ? STR("rebuild it with -g, and without -s or strip")
                     : STR("rebuild it with -g");
}
