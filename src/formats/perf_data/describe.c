#include "formats/perf_data/describe.h"

#include <glib.h>

enum { TASK_NAME_LIMIT = 15 };

static StringId intern_built(Profile *profile, const GString *text) {
  return profile_intern(profile, (Str){text->str, text->len});
}

static void append_arguments(GString *text, const Recording *recording, size_t first) {
  for (size_t i = first; i < recording->arguments.count; i++)
    g_string_append_printf(text, "%s%s", i > first ? " " : "", recording->arguments.items[i].data);
}

static void append_fact(GString *text, const char *label, Str value) {
  if (value.size)
    g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "", label, value.data);
}

static StringId describe_machine(const Recording *recording, Profile *profile) {
  g_autoptr(GString) command = g_string_new(NULL);
  append_arguments(command, recording, 0);
  g_autoptr(GString) text = g_string_new(NULL);
  append_fact(text, "Recorded with", (Str){command->str, command->len});
  append_fact(text, "Host", recording->host);
  append_fact(text, "Kernel", recording->kernel_release);
  append_fact(text, "Processor", recording->processor);
  return intern_built(profile, text);
}

// The kernel names a task after its program's file.
static bool names_task(Str argument, Str task) {
  const char *slash = strrchr(argument.data, '/');
  Str name = slash ? str_from(slash + 1) : argument;
  name.size = MIN(name.size, TASK_NAME_LIMIT);
  return str_equal(name, task);
}

// Nothing marks where perf's options end, unless the user did. The first two are "perf record".
static size_t find_started_command(const Recording *recording, Str task) {
  const Str *arguments = recording->arguments.items;
  size_t count = recording->arguments.count;
  for (size_t i = 2; i + 1 < count; i++)
    if (str_equal(arguments[i], STR("--")))
      return names_task(arguments[i + 1], task) ? i + 1 : 0;
  for (size_t i = 2; i < count; i++)
    if (names_task(arguments[i], task) && !str_equal(arguments[i - 1], STR("-o")))
      return i;
  return 0;
}

// It is the first program that no other recorded process started. Parts come as they are first
// sampled, so a child's may stand before it.
static void name_started_part(const Recording *recording, Profile *profile) {
  Part *parts = profile->parts.items;
  size_t part = 0;
  while (part < profile->parts.count &&
         (parts[part].parent_process_id ||
          str_equal(profile_string(profile, parts[part].command), STR("perf-exec"))))
    part++;
  if (part == profile->parts.count)
    return;
  size_t first = find_started_command(recording, profile_string(profile, parts[part].command));
  if (!first)
    return;
  g_autoptr(GString) command = g_string_new(NULL);
  append_arguments(command, recording, first);
  parts[part].command = intern_built(profile, command);
}

void perf_data_describe(const Recording *recording, Profile *profile) {
  g_autoptr(GString) creator = g_string_new("perf");
  if (recording->perf_version.size)
    g_string_append_printf(creator, " %s", recording->perf_version.data);
  profile->creator = intern_built(profile, creator);
  profile->recorded_s = recording->started_s;
  StringId description = describe_machine(recording, profile);
  VEC_EACH (part, &profile->parts)
    part->description = description;
  name_started_part(recording, profile);
}
