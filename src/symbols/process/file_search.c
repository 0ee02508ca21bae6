#include "symbols/process/file_search.h"

#include "symbols/debug_file.h"
#include "symbols/source_paths.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/auxv.h>

enum { LEAST_PAGE_SIZE = 4096 };

static Binary *open_own_vdso(void) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
  if (!header)
    return NULL;
  Error ignored;
  Str image = {(const char *)header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
  return binary_open_image(image, VDSO_PATH, &ignored);
}

static ElfFile *keep_if_of_build(ElfFile *file, const char *build_id) {
  if (file && build_id_matches(build_id, file->build_id))
    return file;
  elf_file_close(file);
  return NULL;
}

static ElfFile *find_in_cache(const char *build_id, const char *member) {
  g_autofree char *path = build_id_cache_path(build_id, member);
  return keep_if_of_build(elf_file_try(path), build_id);
}

static Binary *find_vdso(const FileSearch *search, const WantedFile *wanted) {
  Binary *binary = strcmp(wanted->path, VDSO_PATH) ? NULL : open_own_vdso();
  if (binary &&
      (*wanted->build_id ? build_id_matches(wanted->build_id, binary_file(binary)->build_id)
                         : identity_host(search->identity) == HOST_SAME_RELEASE))
    return binary;
  binary_close(binary);
  ElfFile *copy = *wanted->build_id ? find_in_cache(wanted->build_id, "vdso") : NULL;
  Error ignored;
  binary = copy ? binary_open_image(copy->image, wanted->path, &ignored) : NULL;
  elf_file_close(copy);
  return binary;
}

static bool has_same_name(const char *first, const char *second) {
  g_autofree char *first_name = g_path_get_basename(first);
  g_autofree char *second_name = g_path_get_basename(second);
  return !strcmp(first_name, second_name);
}

static ElfFile *find_executable(const FileSearch *search, const WantedFile *wanted,
                                const char *path) {
  if (!search->executable)
    return NULL;
  if (*wanted->build_id)
    return keep_if_of_build(elf_file_try(search->executable), wanted->build_id);
  bool replaces_program = wanted->is_program && !search->has_used_executable &&
                          !path_is_system(path) && !g_file_test(path, G_FILE_TEST_EXISTS);
  return replaces_program || has_same_name(search->executable, path)
             ? elf_file_try(search->executable)
             : NULL;
}

// Linkers make ids of 8, 16 or 20 bytes, and an old perf does not say which it padded.
static ElfFile *find_debug_file(const char *build_id) {
  enum { DIGITS_OF_XXHASH = 16, DIGITS_OF_MD5 = 32 };
  const size_t sizes[] = {strlen(build_id), DIGITS_OF_MD5, DIGITS_OF_XXHASH};
  ElfFile *file = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !file; i++) {
    g_autofree char *start = g_strndup(build_id, sizes[i]);
    file = keep_if_of_build(debug_file_find_by_build_id(start), build_id);
  }
  return file;
}

static ElfFile *find_by_build_id(const char *path, const char *build_id, FileVerdict *verdict) {
  ElfFile *file = elf_file_try(path);
  FileVerdict failure = file ? FILE_OF_OTHER_BUILD : FILE_MISSING;
  file = keep_if_of_build(file, build_id);
  if (!file)
    file = find_in_cache(build_id, "elf");
  if (!file)
    file = find_debug_file(build_id);
  *verdict = file ? FILE_FOUND : failure;
  if (file) {
    // Its folder tells whether it is the system's, and leads to its debug file.
    g_free(file->path);
    file->path = g_strdup(path);
  }
  return file;
}

static ElfFile *find_by_path(const FileSearch *search, const WantedFile *wanted,
                             FileVerdict *verdict) {
  ElfFile *file = elf_file_try(wanted->path);
  *verdict = file ? FILE_FOUND : FILE_MISSING;
  if (file && path_is_system(wanted->path) &&
      identity_host(search->identity) == HOST_OTHER_RELEASE) {
    *verdict = FILE_OF_OTHER_MACHINE;
    elf_file_close(file);
    return NULL;
  }
  if (file && wanted->inode && wanted->inode != file->status.st_ino)
    *verdict = FILE_DOUBTFUL;
  return file;
}

// Without a build id, at least the mapping must be one that loading this file could make.
static bool could_be_mapped(const Binary *binary, const WantedFile *wanted) {
  uint64_t address;
  return file_search_address(binary, wanted, wanted->offset, &address) ||
         file_search_address(binary, wanted, wanted->offset + wanted->size - 1, &address) ||
         (!wanted->offset && wanted->size >= binary_file(binary)->header.e_entry);
}

Binary *file_search_find(FileSearch *search, const WantedFile *wanted, FileVerdict *verdict) {
  if (wanted->path[0] == '[' && !wanted->descriptor) {
    Binary *vdso = find_vdso(search, wanted);
    *verdict = vdso ? FILE_FOUND : FILE_MISSING;
    return vdso;
  }
  if (wanted->descriptor) {
    Error ignored;
    Binary *binary =
        binary_open(fcntl(wanted->descriptor, F_DUPFD_CLOEXEC, 0), wanted->path, &ignored);
    *verdict = binary ? FILE_FOUND : FILE_MISSING;
    return binary;
  }
  g_autofree char *path = g_strdup(wanted->path);
  if (g_str_has_suffix(path, DELETED_MARK))
    path[strlen(path) - strlen(DELETED_MARK)] = '\0';
  *verdict = FILE_FOUND;
  ElfFile *file = find_executable(search, wanted, path);
  search->has_used_executable |= file != NULL;
  if (!file)
    file = *wanted->build_id ? find_by_build_id(path, wanted->build_id, verdict)
                             : find_by_path(search, wanted, verdict);
  Binary *binary = file ? binary_from_file(file) : NULL;
  if (!binary || *wanted->build_id || could_be_mapped(binary, wanted))
    return binary;
  binary_close(binary);
  *verdict = FILE_OF_OTHER_BUILD;
  return NULL;
}

// A debug file keeps the segments' addresses, but neither their bytes nor their offsets.
static bool address_in_debug_file(const ElfFile *file, const WantedFile *wanted, uint64_t offset,
                                  uint64_t *address) {
  VEC_EACH (segment, &file->segments) {
    uint64_t before = segment->p_vaddr % LEAST_PAGE_SIZE;
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
        segment->p_filesz < segment->p_memsz && before + segment->p_memsz <= wanted->size) {
      *address = segment->p_vaddr - before + (offset - wanted->offset);
      return elf_file_area(file, *address) != NULL;
    }
  }
  return false;
}

// The files of `perf inject --jit` had no segments before Linux 6.1.
static bool address_in_section(const ElfFile *file, uint64_t offset, uint64_t *address) {
  GElf_Shdr text;
  if (file->segments.count || !elf_find_section(file->elf, ".text", &text))
    return false;
  *address = text.sh_addr + (offset - text.sh_offset);
  return offset - text.sh_offset < text.sh_size;
}

bool file_search_address(const Binary *binary, const WantedFile *wanted, uint64_t offset,
                         uint64_t *address) {
  const ElfFile *file = binary_file(binary);
  return address_in_debug_file(file, wanted, offset, address) ||
         binary_address_of_offset(binary, offset, address) ||
         address_in_section(file, offset, address);
}
