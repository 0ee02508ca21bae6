#include "symbols/elf_file.h"

#include "base/memory.h"
#include "symbols/by_address.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

const char *elf_section_name(Elf *elf, const GElf_Shdr *header) {
  size_t names;
  const char *name =
      elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
  return name ? name : "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS && header->sh_size &&
        !strcmp(elf_section_name(elf, header), name))
      return section;
  return NULL;
}

char *elf_format_build_id(const void *bytes, size_t size) {
  GString *text = g_string_new("");
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
  return g_string_free(text, FALSE);
}

static void add_area(ElfFile *file, uint64_t start, uint64_t size, bool is_stubs) {
  if (start + size > start)
    VEC_PUSH(&file->areas, (CodeArea){start, start + size, is_stubs});
}

static void find_areas(ElfFile *file) {
  static const char *const stubs[] = {".plt", ".plt.got", ".plt.sec", ".plt.bnd", ".iplt", NULL};
  const uint64_t code_flags = SHF_ALLOC | SHF_EXECINSTR;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & code_flags) == code_flags)
      add_area(file, header.sh_addr, header.sh_size,
               g_strv_contains(stubs, elf_section_name(file->elf, &header)));
  file->has_sections = file->areas.count > 0;
  VEC_EACH (segment, &file->segments)
    if (!file->has_sections && segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
      add_area(file, segment->p_vaddr, segment->p_memsz, false);
  SORT_BY_ADDRESS(&file->areas);
  for (size_t i = 1; i < file->areas.count; i++)
    file->areas.items[i - 1].end = MIN(file->areas.items[i - 1].end, file->areas.items[i].start);
}

static void start_libelf(void) {
  elf_version(EV_CURRENT);
}

static bool read_headers(ElfFile *file, Error *error) {
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  pthread_once(&started, start_libelf);
  if (fstat(file->fd, &file->status))
    return error_set(error, "%s", strerror(errno));
  if (!S_ISREG(file->status.st_mode))
    return error_set(error, "not a regular file");
  if (file->status.st_size < EI_NIDENT)
    return error_set(error, "not an ELF file");
  void *image = mmap(NULL, (size_t)file->status.st_size, PROT_READ, MAP_PRIVATE, file->fd, 0);
  if (image == MAP_FAILED)
    return error_set(error, "cannot be mapped: %s", strerror(errno));
  file->image = (Str){image, (size_t)file->status.st_size};
  file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
  if (!file->elf)
    return error_set(error, "cannot be read as an ELF file: %s", elf_errmsg(-1));
  if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
    return error_set(error, "not an ELF file");
  if (file->header.e_ident[EI_DATA] != ELFDATA2LSB)
    return error_set(error, "big-endian ELF files are not supported");

  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    VEC_PUSH(&file->segments, segment);
  find_areas(file);
  const void *build_id = NULL;
  ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);
  file->build_id = elf_format_build_id(build_id, size > 0 ? (size_t)size : 0);
  return true;
}

ElfFile *elf_file_open(int fd, const char *path, Error *error) {
  ElfFile *file = memory_new(1, sizeof *file);
  file->fd = fd;
  file->path = g_strdup(path);
  if (read_headers(file, error))
    return file;
  error_prefix(error, "%s: ", path);
  elf_file_close(file);
  return NULL;
}

ElfFile *elf_file_open_path(const char *path, Error *error) {
  struct stat status;
  // Merely opening a device or a pipe can block or have effects.
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    error_set(error, "%s: not a regular file", path);
    return NULL;
  }
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0) {
    error_set(error, "%s: %s", path, strerror(errno));
    return NULL;
  }
  return elf_file_open(fd, path, error);
}

ElfFile *elf_file_try(const char *path) {
  Error ignored;
  return elf_file_open_path(path, &ignored);
}

void elf_file_allow_many(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void elf_file_close(ElfFile *file) {
  if (!file)
    return;
  elf_end(file->elf);
  if (file->image.size)
    munmap((void *)file->image.data, file->image.size);
  close(file->fd);
  g_free(file->path);
  g_free(file->build_id);
  VEC_FREE(&file->segments);
  VEC_FREE(&file->areas);
  free(file);
}

bool elf_file_has_changed(const ElfFile *file) {
  struct stat now;
  return fstat(file->fd, &now) || now.st_size != file->status.st_size ||
         now.st_mtim.tv_sec != file->status.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != file->status.st_mtim.tv_nsec;
}

size_t elf_file_word_size(const ElfFile *file) {
  return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? sizeof(Elf32_Addr) : sizeof(Elf64_Addr);
}

LoadedExtent elf_file_extent(const ElfFile *file) {
  uint64_t start = UINT64_MAX, end = 0;
  VEC_EACH (segment, &file->segments) {
    if (segment->p_type == PT_LOAD) {
      start = MIN(start, segment->p_vaddr);
      end = MAX(end, segment->p_vaddr + segment->p_memsz);
    }
  }
  return (LoadedExtent){MIN(start, end), end};
}

const GElf_Phdr *elf_file_segment(const ElfFile *file, uint32_t type) {
  VEC_EACH (segment, &file->segments)
    if (segment->p_type == type)
      return segment;
  return NULL;
}

const CodeArea *elf_file_area(const ElfFile *file, uint64_t address) {
  size_t after = FIND_BY_ADDRESS(&file->areas, address + 1);
  return after && address < file->areas.items[after - 1].end ? &file->areas.items[after - 1] : NULL;
}

Str elf_file_bytes(const ElfFile *file, uint64_t address) {
  VEC_EACH (segment, &file->segments) {
    if (segment->p_type != PT_LOAD || segment->p_offset >= file->image.size)
      continue;
    uint64_t size = MIN(segment->p_filesz, file->image.size - segment->p_offset);
    uint64_t skipped = address - segment->p_vaddr;
    if (address >= segment->p_vaddr && skipped < size)
      return (Str){file->image.data + segment->p_offset + skipped, size - skipped};
  }
  return (Str){0};
}

Str elf_file_section_bytes(const ElfFile *file, const GElf_Shdr *header) {
  if (header->sh_type == SHT_NOBITS || header->sh_offset > file->image.size ||
      header->sh_size > file->image.size - header->sh_offset)
    return (Str){0};
  return (Str){file->image.data + header->sh_offset, header->sh_size};
}

void elf_file_release_pages(const ElfFile *file) {
  madvise((void *)file->image.data, file->image.size, MADV_DONTNEED);
}
