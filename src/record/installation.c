#include "record/installation.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

char *installation_path(const char *name) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *root = self ? g_canonicalize_filename("../..", self) : NULL;
  return root ? g_build_filename(root, name, NULL) : NULL;
}

char *installation_find_valgrind(void) {
  g_autofree char *self = realpath("/proc/self/exe", NULL);
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "/usr/bin", ":", 0);
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *path = g_build_filename(**folder ? *folder : ".", "valgrind", NULL);
    g_autofree char *real = realpath(path, NULL);
    if (real && access(real, X_OK) == 0 && g_strcmp0(real, self))
      return g_steal_pointer(&path);
  }
  return NULL;
}
