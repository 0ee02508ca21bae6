#include "formats/nameless_file.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

FILE *nameless_file_open(void) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "quern-XXXXXX", NULL);
  int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  unlink(path);
  return fdopen(descriptor, "w+");
}
