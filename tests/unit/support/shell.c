#include "shell.h"

#include <glib/gstdio.h>

static char *folder;

static void remove_folder(void) {
  g_autofree char *quoted = g_shell_quote(folder);
  SHELL_RUN("rm -r %s", quoted);
}

void shell_set_up(void) {
  folder = g_dir_make_tmp("quern-test-XXXXXX", NULL);
  g_assert_cmpint(g_chdir(folder), ==, 0);
  atexit(remove_folder);
}

char *shell_output(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *command = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const char *argv[] = {"/bin/sh", "-ec", command, NULL};
  char *output = NULL;
  g_autofree char *errors = NULL;
  int status = -1;
  g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &errors, &status,
               NULL);
  if (status)
    g_error("%s failed: %s", command, errors);
  return output;
}
