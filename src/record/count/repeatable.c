#include "record/count/repeatable.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "vdso_start:\n"
#ifdef VDSO_IMAGE
        ".incbin \"" VDSO_IMAGE "\"\n"
#endif
        "vdso_end:\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char vdso_start[], vdso_end[];

Str repeatable_vdso(void) {
  return (Str){vdso_start, (size_t)(vdso_end - vdso_start)};
}

// The sort is stable, so of two with one name the first is still the one that getenv finds.
static int compare_names(const void *a, const void *b) {
  const char *first = *(char *const *)a, *second = *(char *const *)b;
  size_t first_size = strcspn(first, "="), second_size = strcspn(second, "=");
  int order = memcmp(first, second, MIN(first_size, second_size));
  return order ? order : (first_size > second_size) - (first_size < second_size);
}

static bool is_shells_note(const char *variable, const char *path) {
  // Shells set PWD for themselves. make does not, and "$(PWD)/build" must not become "/build".
  return g_str_has_prefix(variable, "_=") || g_str_has_prefix(variable, "OLDPWD=") ||
         g_str_has_prefix(variable, "SHLVL=") ||
         (g_str_has_prefix(variable, "PWD=") && !g_str_has_suffix(path, "make"));
}

char **repeatable_environment(const char *path) {
  g_auto(GStrv) all = g_get_environ();
  GPtrArray *kept = g_ptr_array_new();
  for (char **variable = all; *variable; variable++)
    if (!is_shells_note(*variable, path))
      g_ptr_array_add(kept, g_strdup(*variable));
  g_ptr_array_sort(kept, compare_names);
  g_ptr_array_add(kept, NULL);
  return (char **)g_ptr_array_free(kept, false);
}

void repeatable_note_output(Settings *settings, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  struct stat status;
  if (stat(folder, &status) == 0) {
    settings->output_device = status.st_dev;
    settings->output_folder_inode = status.st_ino;
  }
}
