#include "binaries.h"

#include <fcntl.h>
#include <string.h>

void binaries_set_up(void) {
  g_assert_nonnull(g_getenv("QUERN_SOURCE_DIR"));
  g_autofree char *sources =
      g_build_filename(g_getenv("QUERN_SOURCE_DIR"), "tests", "symbols", NULL);
  shell_set_up();
  g_setenv("ORIGINALS", sources, TRUE);
  g_setenv("SRC", "symbols", TRUE);
  g_setenv("LC_ALL", "C", TRUE);
  SHELL_RUN("cp -r \"$ORIGINALS\" symbols");
}

bool binaries_need(const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  if (!path)
    g_test_skip_printf("%s is not installed", program);
  return path != NULL;
}

uint64_t binaries_symbol(const char *path, const char *name) {
  g_autofree char *address = shell_output(
      "(nm -p %s; nm -D %s) | awk '{sub(/@@.*/, \"\")} $3 == \"%s\" {print $1}'", path, path, name);
  if (!*address)
    g_error("%s has no symbol %s", path, name);
  return g_ascii_strtoull(address, NULL, 16);
}

Binary *binaries_open(const char *path) {
  Error error;
  Binary *binary = binary_open(open(path, O_RDONLY), path, &error);
  if (!binary)
    g_error("%s", error.message);
  return binary;
}

CodeRange binaries_range_at(Binary *binary, uint64_t address) {
  size_t count;
  const CodeRange *ranges = binary_code_ranges(binary, &count);
  CodeRange found = {0};
  for (size_t i = 0; i < count; i++) {
    g_assert_cmphex(ranges[i].start, <, ranges[i].end);
    g_assert_true(!i || ranges[i - 1].end <= ranges[i].start);
    if (ranges[i].start <= address && address < ranges[i].end)
      found = ranges[i];
  }
  return found;
}

Profile *binaries_new_profile(const char *path) {
  Profile *profile = profile_new();
  Object object = {.path = profile_intern(profile, str_from(path))};
  VEC_PUSH(&profile->objects, object);
  return profile;
}

Profile *binaries_profile_of(Binary *binary, const char *path, size_t step) {
  enum { MOST_STEPS = 4096 }; // A damaged symbol may claim any size.
  Profile *profile = binaries_new_profile(path);
  AUTO_MAP Map functions = {0};
  size_t count;
  const CodeRange *ranges = binary_code_ranges(binary, &count);
  for (size_t i = 0; i < count; i++) {
    if (ranges[i].kind != RANGE_FUNCTION)
      continue;
    uint32_t *function = map_slot(&functions, (MapKey){.first = ranges[i].entry});
    if (*function == MAP_ABSENT)
      *function =
          VEC_PUSH(&profile->functions, (Function){.address = ranges[i].entry, .object = 1});
    for (size_t at = 0; at < MIN(ranges[i].end - ranges[i].start, MOST_STEPS * step); at += step)
      VEC_PUSH(&profile->locations,
               (Location){.address = ranges[i].start + at, .function = *function});
  }
  binary_symbolize(binary, profile, 1);
  return profile;
}

Profile *binaries_profile(const char *path) {
  Binary *binary = binaries_open(path);
  Profile *profile = binaries_profile_of(binary, path, 1);
  binary_close(binary);
  return profile;
}

const char *binaries_text(const Profile *profile, StringId id) {
  return profile_string(profile, id).data;
}

const Function *binaries_function(const Profile *profile, const char *name) {
  VEC_EACH (function, &profile->functions)
    if (str_equal(profile_string(profile, function->name), str_from(name)))
      return function;
  g_error("no function is named %s", name);
}

const Inline *binaries_inline(const Profile *profile, const char *name) {
  VEC_EACH (call, &profile->inlines)
    if (str_equal(profile_string(profile, call->name), str_from(name)))
      return call;
  VEC_EACH (call, &profile->inlines)
    g_test_message("inlined: %s", binaries_text(profile, call->name));
  g_error("no inlined call is named %s", name);
}

bool binaries_warns(const Profile *profile, const char *part) {
  VEC_EACH (warning, &profile->warnings)
    if (strstr(binaries_text(profile, *warning), part))
      return true;
  return false;
}
