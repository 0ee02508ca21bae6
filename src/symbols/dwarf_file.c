#include "symbols/dwarf_file.h"

#include "base/memory.h"
#include "symbols/cursor.h"
#include "symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2 }; // ELFCOMPRESS_ZSTD, which older C libraries lack.
enum { GREATEST_RATIO = 1032 };    // Deflate's limit. A greater size is a damaged field.

typedef struct {
  uint32_t method;
  uint64_t size;
  Cursor bytes;
} Compressed;

static const char *debug_name(Elf *elf, const GElf_Shdr *header) {
  const char *name = elf_section_name(elf, header);
  if (g_str_has_prefix(name, ".debug_"))
    return name + strlen(".debug_");
  return g_str_has_prefix(name, ".zdebug_") ? name + strlen(".zdebug_") : NULL;
}

static bool is_needed(const char *name) {
  static const char *const needed[] = {"abbrev", "addr",        "aranges", "info",
                                       "line",   "line_str",    "ranges",  "rnglists",
                                       "str",    "str_offsets", "types",   NULL};
  return name && g_strv_contains(needed, name);
}

static Elf_Scn *find_debug_section(Elf *elf, const char *wanted) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS && header.sh_size &&
        !g_strcmp0(debug_name(elf, &header), wanted))
      return section;
  return NULL;
}

bool dwarf_file_is_in(const ElfFile *file) {
  return find_debug_section(file->elf, "info") != NULL;
}

static Compressed read_compressed(const ElfFile *file, const GElf_Shdr *header) {
  Str bytes = elf_file_section_bytes(file, header);
  Cursor cursor = cursor_over(bytes.data, bytes.size);
  size_t word_size = elf_file_word_size(file);
  uint32_t method = (uint32_t)cursor_unsigned(&cursor, word_size);
  uint64_t size = cursor_unsigned(&cursor, word_size);
  cursor_take(&cursor, word_size); // The alignment.
  return (Compressed){method, size / GREATEST_RATIO <= cursor_left(&cursor) ? size : 0, cursor};
}

uint64_t dwarf_file_inflated_size(const ElfFile *file) {
  uint64_t size = 0;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED) &&
        is_needed(debug_name(file->elf, &header)))
      size += read_compressed(file, &header).size;
  return size;
}

static bool decompress(const Compressed *from, void *to) {
  size_t size = cursor_left(&from->bytes);
  if (from->method == COMPRESSED_WITH_ZSTD)
    return ZSTD_decompress(to, from->size, from->bytes.at, size) == from->size;
  if (from->method != ELFCOMPRESS_ZLIB)
    return false;
  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  if (!inflater)
    memory_exhausted();
  bool is_whole = libdeflate_zlib_decompress(inflater, from->bytes.at, size, to, from->size,
                                             NULL) == LIBDEFLATE_SUCCESS;
  libdeflate_free_decompressor(inflater);
  return is_whole;
}

// The memory is mapped, not allocated, so that closing gives it back to the system.
static bool inflate_section(DwarfFile *result, const ElfFile *file, Elf_Scn *section,
                            GElf_Shdr *header) {
  Compressed compressed = read_compressed(file, header);
  Elf_Data *data = elf_getdata(section, NULL);
  void *bytes = mmap(NULL, compressed.size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (bytes == MAP_FAILED)
    return false;
  VEC_PUSH(&result->inflated, (Str){bytes, compressed.size});
  bool is_whole = data && decompress(&compressed, bytes);
  elf_file_release_pages(file);
  if (!is_whole)
    return false;
  data->d_buf = bytes;
  data->d_size = header->sh_size = compressed.size;
  data->d_type = ELF_T_BYTE;
  header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
  return true;
}

// Edits only our private view of the file.
static bool prepare_sections(DwarfFile *result, const ElfFile *file, Error *error) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(result->elf, section));) {
    const char *name = gelf_getshdr(section, &header) ? debug_name(result->elf, &header) : NULL;
    if (!name || header.sh_type == SHT_NOBITS)
      continue;
    if (!is_needed(name))
      header.sh_type = SHT_NOBITS;
    else if ((header.sh_flags & SHF_COMPRESSED) && !inflate_section(result, file, section, &header))
      return error_set(error, "section .debug_%s cannot be decompressed", name);
    gelf_update_shdr(section, &header);
  }
  return true;
}

static Str section_bytes(Elf *elf, const char *name) {
  Elf_Data *data = elf_getdata(find_debug_section(elf, name), NULL);
  return data && data->d_buf ? (Str){data->d_buf, data->d_size} : (Str){0};
}

static void free_file(DwarfFile *file) {
  if (!file)
    return;
  dwarf_end(file->dwarf);
  elf_end(file->elf);
  VEC_EACH (bytes, &file->inflated)
    munmap((void *)bytes->data, bytes->size);
  VEC_FREE(&file->inflated);
  g_free(file->missing_shared);
  free(file);
}

static DwarfFile *open_alone(const ElfFile *file, Error *error) {
  DwarfFile *result = memory_new(1, sizeof *result);
  result->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (!prepare_sections(result, file, error)) {
    free_file(result);
    return NULL;
  }
  result->dwarf = result->elf ? dwarf_begin_elf(result->elf, DWARF_C_READ, NULL) : NULL;
  if (!result->dwarf) {
    error_set(error, "%s", result->elf ? dwarf_errmsg(-1) : elf_errmsg(-1));
    free_file(result);
    return NULL;
  }
  elf_cntl(result->elf, ELF_C_FDDONE);
  result->lines = section_bytes(result->elf, "line");
  result->line_strings = section_bytes(result->elf, "line_str");
  result->strings = section_bytes(result->elf, "str");
  return result;
}

static void open_shared(DwarfFile *result, const ElfFile *file) {
  const char *name;
  const void *build_id;
  ssize_t size = dwelf_dwarf_gnu_debugaltlink(result->dwarf, &name, &build_id);
  if (size <= 0)
    return;
  g_autofree char *build_id_text = elf_format_build_id(build_id, (size_t)size);
  ElfFile *shared = debug_file_find_shared(file, name, build_id_text);
  Error ignored;
  result->shared = shared ? open_alone(shared, &ignored) : NULL;
  elf_file_close(shared);
  if (result->shared) {
    dwarf_setalt(result->dwarf, result->shared->dwarf);
    return;
  }
  result->missing_shared = g_strdup(name);
  // libdw would follow the link itself, and take a file of another build.
  GElf_Shdr header;
  Elf_Data *link = elf_getdata(elf_find_section(result->elf, ".gnu_debugaltlink", &header), NULL);
  if (link)
    link->d_size = 0;
}

DwarfFile *dwarf_file_open(const ElfFile *file, Error *error) {
  DwarfFile *result = open_alone(file, error);
  if (result)
    open_shared(result, file);
  return result;
}

void dwarf_file_close(DwarfFile *file) {
  DwarfFile *shared = file ? file->shared : NULL;
  free_file(file);
  free_file(shared);
}
