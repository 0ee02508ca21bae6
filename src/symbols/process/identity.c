#include "symbols/process/identity.h"

#include "symbols/elf_file.h"

#include <glib.h>
#include <string.h>
#include <sys/utsname.h>

enum { PERF_BUILD_ID_DIGITS = 40 };

void identity_free(Identity *identity) {
  strings_free(&identity->strings);
  map_free(&identity->build_ids);
}

static StringId intern(Identity *identity, Str text) {
  text.size = text.size ? strnlen(text.data, text.size) : 0;
  return strings_intern(&identity->strings, text);
}

const char *identity_keep(Identity *identity, Str text) {
  return strings_get(&identity->strings, intern(identity, text)).data;
}

static bool is_all_zeroes(const char *digits) {
  return !digits[strspn(digits, "0")];
}

const char *identity_keep_build_id(Identity *identity, Str bytes) {
  g_autofree char *digits = elf_format_build_id(bytes.data, bytes.size);
  return identity_keep(identity, str_from(is_all_zeroes(digits) ? "" : digits));
}

void identity_set_build_id(Identity *identity, Str path, Str bytes) {
  StringId build_id = intern(identity, str_from(identity_keep_build_id(identity, bytes)));
  *map_slot(&identity->build_ids, (MapKey){.first = intern(identity, path)}) = build_id;
}

const char *identity_build_id(Identity *identity, const char *path, const char *own) {
  StringId id = map_get(&identity->build_ids, (MapKey){.first = intern(identity, str_from(path))});
  return *own || id == MAP_ABSENT ? own : strings_get(&identity->strings, id).data;
}

Host identity_host(const Identity *identity) {
  struct utsname ours;
  if (identity->is_live)
    return HOST_SAME_RELEASE;
  if (!identity->kernel_release || uname(&ours) != 0)
    return HOST_UNKNOWN;
  Str release = strings_get(&identity->strings, identity->kernel_release);
  return str_equal(release, str_from(ours.release)) ? HOST_SAME_RELEASE : HOST_OTHER_RELEASE;
}

bool build_id_matches(const char *recorded, const char *actual) {
  if (g_str_has_prefix(recorded, actual))
    return is_all_zeroes(recorded + strlen(actual));
  return strlen(recorded) == PERF_BUILD_ID_DIGITS && g_str_has_prefix(actual, recorded);
}

char *build_id_cache_path(const char *build_id, const char *member) {
  const char *chosen = g_getenv("PERF_BUILDID_DIR");
  g_autofree char *root =
      chosen ? g_strdup(chosen) : g_strconcat(g_get_home_dir(), "/.debug", NULL);
  g_autofree char *entry =
      g_strdup_printf("%s/.build-id/%.2s/%s", root, build_id, build_id + strnlen(build_id, 2));
  // Before Linux 4.8 the entry was the file itself.
  return g_file_test(entry, G_FILE_TEST_IS_DIR) ? g_build_filename(entry, member, NULL)
                                                : g_steal_pointer(&entry);
}
