#include "record/valgrind/file_name.h"

#include "record/proc.h"

static char **environment_of(pid_t process_id) {
  size_t size;
  g_autofree char *text = proc_read_whole((uint32_t)process_id, "environ", &size);
  if (!text)
    return g_get_environ();
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (const char *variable = text; variable < text + size; variable += strlen(variable) + 1)
    g_strv_builder_add(builder, variable);
  return g_strv_builder_end(builder);
}

NameOrigin name_origin_of(pid_t process_id) {
  g_autofree char *link = g_strdup_printf("/proc/%d/cwd", process_id);
  char *folder = g_file_read_link(link, NULL);
  return (NameOrigin){process_id, folder ? folder : g_get_current_dir(), environment_of(process_id),
                      0};
}

NameOrigin name_origin_inherit(const NameOrigin *parent, pid_t process_id) {
  return (NameOrigin){process_id, g_strdup(parent->folder), g_strdupv(parent->environment), 0};
}

void name_origin_free(NameOrigin *origin) {
  g_free(origin->folder);
  g_strfreev(origin->environment);
}

// `*at` is at the "q", and is left at the closing brace.
static bool add_variable(GString *name, const char **at, const NameOrigin *origin, Error *error) {
  const char *end = strchr(*at, '}');
  if ((*at)[1] != '{' || !end)
    return error_set(error, "write a variable as %%q{NAME}");
  g_autofree char *variable = g_strndup(*at + 2, (size_t)(end - *at - 2));
  const char *value = g_environ_getenv(origin->environment, variable);
  if (!value)
    return error_set(error, "the environment variable %s is not set", variable);
  g_string_append(name, value);
  *at = end;
  return true;
}

static bool expand(GString *name, const char *pattern, NameOrigin *origin, Error *error) {
  for (const char *at = pattern; *at; at++) {
    if (*at != '%' || *++at == '%')
      g_string_append_c(name, *at);
    else if (*at == 'p')
      g_string_append_printf(name, "%d", origin->process_id);
    else if (*at == 'n')
      g_string_append_printf(name, "%u", ++origin->sequence);
    else if (*at != 'q')
      return error_set(error, "after %% must come p, n, q{NAME} or another %%");
    else if (!add_variable(name, &at, origin, error))
      return false;
  }
  return name->len || error_set(error, "the name is empty");
}

// The recorder opens the file, but these names mean the process's own descriptors.
static char *through_proc(const char *name, pid_t process_id) {
  static const char *const ALIASES[][2] = {
      {"/dev/stdout", "fd/1"}, {"/dev/stderr", "fd/2"}, {"/dev/fd/", "fd/"}, {"/proc/self/", ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
    if (g_str_has_prefix(name, ALIASES[i][0]))
      return g_strdup_printf("/proc/%d/%s%s", process_id, ALIASES[i][1],
                             name + strlen(ALIASES[i][0]));
  return g_strdup(name);
}

char *file_name_expand(const char *pattern, NameOrigin *origin, Error *error) {
  g_autoptr(GString) name = g_string_new(NULL);
  if (!expand(name, pattern, origin, error)) {
    error_prefix(error, "cannot name a file '%s': ", pattern);
    return NULL;
  }
  return g_path_is_absolute(name->str) ? through_proc(name->str, origin->process_id)
                                       : g_build_filename(origin->folder, name->str, NULL);
}
