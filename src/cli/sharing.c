#include "cli/sharing.h"

#include "base/memory.h"
#include "cli/messages.h"
#include "model/screen.h"
#include "record/installation.h"

#include <string.h>
#include <sys/stat.h>

// What the system's packages put here is public.
static const char *const SYSTEM_FOLDERS[][9] = {
    [SHARED_SOURCE] = {"/usr/include", "/usr/lib/gcc"},
    [SHARED_PROGRAM] = {"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/bin",
                        "/lib", "/lib64"},
};

static bool is_named_as_source(const char *path) {
  return g_regex_match_simple(
      "\\.([chi](c|h|i|pp|xx|\\+\\+)?|[it]pp|t[cx]{2}|inl|inc|def|cppm|ixx|cuh?|hip|cl|ispc|mm?|s|"
      "asm|f(or|pp|77|9[05]|0[38])?|rs|go|d|zig|swift|nim|ad[abs]|pas|l?hs|mli?|vala|pyx|pxd|jl|"
      "cr|[ly]|ll|yy|moc|qml|py|rb|pl|pm|php|lua|m?js|ts|java|kt|scala|cs)$",
      path, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

// Returns the part of `path` below `folder`, from its slash on, or null.
static const char *below(const char *folder, const char *path) {
  size_t size = strcmp(folder, "/") ? strlen(folder) : 0;
  return !strncmp(path, folder, size) && path[size] == '/' ? path + size : NULL;
}

static void add_real_paths(GPtrArray *real_paths, char **paths) {
  for (char **path = paths; path && *path; path++) {
    char *real = realpath(*path, NULL);
    if (real)
      g_ptr_array_add(real_paths, real);
  }
}

// The home folder, and those above it, hold more than one project.
static bool is_in_project(void) {
  AUTO_FREE char *here = realpath(".", NULL);
  AUTO_FREE char *home = realpath(g_get_home_dir(), NULL);
  return here && strcmp(here, "/") && !(home && (!strcmp(here, home) || below(here, home)));
}

Sharing sharing_new(char **folders, char **files) {
  Sharing sharing = {.folders = g_ptr_array_new_with_free_func(free),
                     .files = g_ptr_array_new_with_free_func(free)};
  add_real_paths(sharing.folders, folders);
  add_real_paths(sharing.files, files);
  if (is_in_project())
    add_real_paths(sharing.folders, (char *[]){".", NULL});
  return sharing;
}

static bool is_public(SharedKind kind, const char *path) {
  struct stat status;
  g_autofree char *agent = installation_path(FRAMES_AGENT_FILE);
  if (kind == SHARED_PROGRAM && !g_strcmp0(path, agent))
    return true;
  for (const char *const *folder = SYSTEM_FOLDERS[kind]; *folder; folder++)
    if (below(*folder, path))
      return stat(path, &status) == 0 && status.st_mode & S_IROTH;
  return false;
}

static const char *find_refusal(const Sharing *sharing, SharedKind kind, const char *path) {
  if (g_ptr_array_find_with_equal_func(sharing->files, path, g_str_equal, NULL) ||
      is_public(kind, path))
    return NULL;
  if (kind == SHARED_SOURCE && !is_named_as_source(path))
    return "it is not named like source code; --allow FILE lets it in";
  const char *refusal = "it is outside the project's folder; --source-dir DIR or --allow FILE lets "
                        "it in";
  for (guint i = 0; i < sharing->folders->len; i++) {
    const char *rest = below(sharing->folders->pdata[i], path);
    if (rest && !strstr(rest, "/."))
      return NULL;
    if (rest)
      refusal = "it is hidden, or in a hidden folder; --allow FILE lets it in";
  }
  return refusal;
}

char *sharing_admit(Sharing *sharing, SharedKind kind, const char *path) {
  AUTO_FREE char *real = realpath(path, NULL);
  if (real && sharing) {
    const char *refusal = find_refusal(sharing, kind, real);
    VEC_PUSH(&sharing->verdicts, (Verdict){kind, g_strdup(real), refusal});
    if (refusal)
      return NULL;
  }
  return g_steal_pointer(&real);
}

static void print_verdicts(const Sharing *sharing, bool are_refusals) {
  g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
  VEC_EACH (verdict, &sharing->verdicts) {
    const char *what = verdict->kind == SHARED_SOURCE ? "the source" : "machine code from";
    if (!!verdict->refusal != are_refusals || !g_hash_table_add(printed, verdict->path))
      continue;
    if (are_refusals)
      cli_note("left out %s %s: %s", what, verdict->path, verdict->refusal);
    else
      cli_note("embedded %s %s", what, verdict->path);
  }
}

void sharing_print(const Sharing *sharing) {
  print_verdicts(sharing, false);
  print_verdicts(sharing, true);
}

void sharing_free(Sharing *sharing) {
  g_ptr_array_unref(sharing->folders);
  g_ptr_array_unref(sharing->files);
  VEC_EACH (verdict, &sharing->verdicts)
    g_free(verdict->path);
  VEC_FREE(&sharing->verdicts);
}
