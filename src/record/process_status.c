#include "record/process_status.h"

#include "base/radix.h"

#include <glib.h>

ProcessStatus process_status(pid_t process_id) {
  g_autofree char *path = g_strdup_printf("/proc/%d/stat", process_id);
  g_autofree char *text = NULL;
  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
  if (!name_end)
    return (ProcessStatus){0};
  const char *state = name_end + strlen(") ");
  return (ProcessStatus){*state != 'Z' && *state != 'X', (pid_t)strtol(state + 1, NULL, DECIMAL)};
}
