#include "symbols/debug_file.h"

#include "base/memory.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <libdeflate.h>
#include <string.h>

static GStrv debug_roots(void) {
  const char *own = g_getenv("QUERN_DEBUG_PATH");
  g_autofree char *all =
      g_strconcat(own ? own : "", own && *own ? ":" : "", "/usr/lib/debug", NULL);
  return g_strsplit(all, ":", 0);
}

static char *real_folder(const char *path) {
  AUTO_FREE char *real = realpath(path, NULL);
  return g_path_get_dirname(real ? real : path);
}

static ElfFile *try_with_build_id(const char *path, const char *build_id) {
  ElfFile *file = elf_file_try(path);
  if (file && !strcmp(file->build_id, build_id))
    return file;
  elf_file_close(file);
  return NULL;
}

ElfFile *debug_file_find_by_build_id(const char *build_id) {
  if (strlen(build_id) <= 2)
    return NULL;
  g_auto(GStrv) roots = debug_roots();
  ElfFile *file = NULL;
  for (char **root = roots; *root && !file; root++) {
    g_autofree char *path =
        g_strdup_printf("%s/.build-id/%.2s/%s.debug", *root, build_id, build_id + 2);
    file = try_with_build_id(path, build_id);
  }
  return file;
}

static bool is_same_file(const ElfFile *a, const ElfFile *b) {
  return a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino;
}

// Build ids decide where both files have one, since the checksum reads the whole file.
static bool is_same_build(const ElfFile *binary, const ElfFile *debug, uint32_t crc) {
  if (*binary->build_id && *debug->build_id)
    return !strcmp(binary->build_id, debug->build_id);
  return libdeflate_crc32(0, debug->image.data, debug->image.size) == crc;
}

static ElfFile *find_by_link(const ElfFile *binary, char **mismatch) {
  GElf_Word crc;
  const char *name = dwelf_elf_gnu_debuglink(binary->elf, &crc);
  if (!name)
    return NULL;
  g_autofree char *folder = real_folder(binary->path);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_add(paths, g_build_filename(folder, ".debug", name, NULL));
  g_auto(GStrv) roots = debug_roots();
  for (char **root = roots; *root; root++)
    g_ptr_array_add(paths, g_build_filename(*root, folder, name, NULL));

  for (size_t i = 0; i < paths->len; i++) {
    ElfFile *file = elf_file_try(paths->pdata[i]);
    if (file && !is_same_file(binary, file)) {
      if (is_same_build(binary, file, crc))
        return file;
      if (!*mismatch)
        *mismatch = g_strdup(file->path);
    }
    elf_file_close(file);
  }
  return NULL;
}

ElfFile *debug_file_find(const ElfFile *binary, char **mismatch) {
  ElfFile *file = debug_file_find_by_build_id(binary->build_id);
  return file ? file : find_by_link(binary, mismatch);
}

ElfFile *debug_file_find_shared(const ElfFile *debug, const char *name, const char *build_id) {
  g_autofree char *folder = real_folder(debug->path);
  g_autofree char *path =
      g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
  ElfFile *file = try_with_build_id(path, build_id);
  return file ? file : debug_file_find_by_build_id(build_id);
}
