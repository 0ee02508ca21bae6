#include "record/installation.h"

#include <glib.h>

char *installation_path(const char *name) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *root = self ? g_canonicalize_filename("../..", self) : NULL;
  return root ? g_build_filename(root, name, NULL) : NULL;
}
