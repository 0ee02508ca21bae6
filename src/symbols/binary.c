#include "symbols/binary.h"

#include "base/memory.h"
#include "symbols/code_bytes.h"
#include "symbols/debug_advice.h"
#include "symbols/debug_file.h"
#include "symbols/dwarf_inlined.h"
#include "symbols/dwarf_sweep.h"
#include "symbols/function_names.h"
#include "symbols/ifunc_names.h"
#include "symbols/memory_image.h"
#include "symbols/source_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

// Debug data that is inflated ahead of time takes memory beside the program's own.
enum { PREPARED_SIZE_LIMIT = 16 * 1024 * 1024, SIZE_WORTH_A_THREAD = 256 * 1024 };

struct Binary {
  ElfFile *file;
  bool is_image, keeps_dwarf;

  // Set together, when first needed.
  bool has_ranges, is_stripped;
  ElfFile *debug;         // Null if the binary needs or has no separate debug file.
  char *mismatched_debug; // A debug file that is of another build.
  Symbols symbols;
  CodeRanges ranges;

  DwarfFile *dwarf;  // From binary_prepare until binary_symbolize ends.
  GThread *inflater; // Its result becomes `dwarf`.
};

Binary *binary_from_file(ElfFile *file) {
  Binary *binary = memory_new(1, sizeof *binary);
  binary->file = file;
  return binary;
}

Binary *binary_open(int fd, const char *path, Error *error) {
  ElfFile *file = elf_file_open(fd, path, error);
  return file ? binary_from_file(file) : NULL;
}

Binary *binary_open_image(Str image, const char *name, Error *error) {
  int fd = memory_image_store(image.data, image.size);
  if (fd < 0) {
    error_set(error, "%s: cannot be copied: %s", name, strerror(errno));
    return NULL;
  }
  Binary *binary = binary_open(fd, name, error);
  if (binary)
    binary->is_image = true;
  return binary;
}

static void await_inflater(Binary *binary) {
  if (binary->inflater)
    binary->dwarf = g_thread_join(g_steal_pointer(&binary->inflater));
}

void binary_close(Binary *binary) {
  if (!binary)
    return;
  await_inflater(binary);
  dwarf_file_close(binary->dwarf);
  VEC_FREE(&binary->ranges);
  VEC_FREE(&binary->symbols);
  g_free(binary->mismatched_debug);
  elf_file_close(binary->debug);
  elf_file_close(binary->file);
  free(binary);
}

bool binary_address_of_offset(const Binary *binary, uint64_t file_offset, uint64_t *address) {
  uint64_t page_size = (uint64_t)getpagesize();
  uint64_t page = file_offset / page_size;
  bool is_found = false;
  VEC_EACH (segment, &binary->file->segments) {
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || !segment->p_filesz ||
        page < segment->p_offset / page_size ||
        page > (segment->p_offset + segment->p_filesz - 1) / page_size)
      continue;
    // Two segments may share a page.
    if (!is_found || file_offset >= segment->p_offset)
      *address = segment->p_vaddr - segment->p_offset + file_offset;
    is_found = true;
  }
  return is_found;
}

static bool has_changed(const Binary *binary) {
  return elf_file_has_changed(binary->file) ||
         (binary->debug && elf_file_has_changed(binary->debug));
}

static void release_pages(const Binary *binary) {
  elf_file_release_pages(binary->file);
  if (binary->debug)
    elf_file_release_pages(binary->debug);
}

static void read_ranges(Binary *binary) {
  if (binary->has_ranges || has_changed(binary))
    return;
  binary->has_ranges = true;
  if (!dwarf_file_is_in(binary->file))
    binary->debug = debug_file_find(binary->file, &binary->mismatched_debug);
  binary->is_stripped = symbol_table_is_stripped(binary->file) &&
                        (!binary->debug || symbol_table_is_stripped(binary->debug));
  binary->symbols = symbol_table_read(binary->file, binary->debug);
  binary->ranges = code_ranges_build(binary->file, &binary->symbols);
  release_pages(binary);
}

const CodeRange *binary_code_ranges(Binary *binary, size_t *count) {
  read_ranges(binary);
  *count = binary->ranges.count;
  return binary->ranges.items;
}

CodeRange binary_range_at(Binary *binary, uint64_t address) {
  read_ranges(binary);
  return code_ranges_around(&binary->ranges, binary->file, address);
}

bool binary_owns_address(Binary *binary, uint64_t address) {
  read_ranges(binary);
  return code_ranges_find(&binary->ranges, address) != NULL;
}

const Symbol *binary_symbol_at(Binary *binary, uint64_t address) {
  read_ranges(binary);
  return symbol_table_best(&binary->symbols, address);
}

const ElfFile *binary_file(const Binary *binary) {
  return binary->file;
}

const ElfFile *binary_debug_file(Binary *binary) {
  read_ranges(binary);
  return binary->debug ? binary->debug : binary->file;
}

BinaryData binary_data(const Binary *binary) {
  LoadedExtent loaded = elf_file_extent(binary->file);
  const GElf_Phdr *thread_local_data = elf_file_segment(binary->file, PT_TLS);
  BinaryData data = {.start = loaded.start,
                     .end = loaded.end,
                     .functions = &binary->symbols,
                     .is_system = binary->is_image || path_is_system(binary->file->path)};
  if (thread_local_data)
    data.thread_local_size = thread_local_data->p_memsz + thread_local_data->p_align;
  if (!has_changed(binary))
    data.variables = symbol_table_read_variables(binary->file, binary->debug);
  return data;
}

static const ElfFile *file_with_dwarf(const Binary *binary) {
  const ElfFile *file = binary->debug ? binary->debug : binary->file;
  return dwarf_file_is_in(file) ? file : NULL;
}

void binary_visit_functions(Binary *binary, NameVisitor *visit, void *context) {
  enum { NAMES_PER_ARENA = 256 };
  AUTO_ARENA Arena arena = {0};
  size_t visited = 0;
  read_ranges(binary);
  VEC_EACH (symbol, &binary->symbols) {
    const CodeRange *range = code_ranges_find(&binary->ranges, symbol->address);
    if (!range || range->kind != RANGE_FUNCTION || range->entry != symbol->address)
      continue;
    if (++visited % NAMES_PER_ARENA == 0)
      arena_free(&arena);
    visit(context, demangle_symbol(&arena, str_from(symbol->name)), symbol->name, range->entry);
  }
  release_pages(binary);
}

void binary_visit_inlined(Binary *binary, NameVisitor *visit, void *context) {
  const ElfFile *file = has_changed(binary) ? NULL : file_with_dwarf(binary);
  Error ignored; // binary_symbolize meets it again, and warns.
  if (file && !binary->dwarf)
    binary->dwarf = dwarf_file_open(file, &ignored);
  if (file && binary->dwarf)
    dwarf_inlined_visit(binary->dwarf, visit, context);
}

void binary_prepare(Binary *binary) {
  if (binary->dwarf || has_changed(binary))
    return;
  read_ranges(binary);
  const ElfFile *file = file_with_dwarf(binary);
  Error ignored; // binary_symbolize meets it again, and warns.
  if (file && dwarf_file_inflated_size(file) <= PREPARED_SIZE_LIMIT)
    binary->dwarf = dwarf_file_open(file, &ignored);
}

static void *inflate_dwarf(void *file) {
  Error ignored; // binary_symbolize meets it again, and warns.
  DwarfFile *dwarf = dwarf_file_open(file, &ignored);
  elf_file_close(file);
  return dwarf;
}

void binary_prepare_aside(Binary *binary, uint64_t *room) {
  read_ranges(binary);
  const ElfFile *file = file_with_dwarf(binary);
  uint64_t size = file ? dwarf_file_inflated_size(file) : 0;
  if (size < SIZE_WORTH_A_THREAD || size > *room)
    return;
  *room -= size;
  Error ignored;
  ElfFile *own = elf_file_open(fcntl(file->fd, F_DUPFD_CLOEXEC, 0), file->path, &ignored);
  if (own)
    binary->inflater = g_thread_new("inflate", inflate_dwarf, own);
}

void binary_keep_debug_data(Binary *binary) {
  binary->keeps_dwarf = true;
}

static void drop_dwarf(Binary *binary) {
  if (binary->keeps_dwarf)
    return;
  dwarf_file_close(binary->dwarf);
  binary->dwarf = NULL;
}

static bool add_lines(Binary *binary, const ObjectRows *rows) {
  const char *path = object_rows_path(rows);
  const ElfFile *file = file_with_dwarf(binary);
  if (!binary->debug && binary->mismatched_debug)
    profile_warn(rows->profile, "%s: ignored %s, which is the debug file of another build", path,
                 binary->mismatched_debug);
  if (!file)
    return false;
  Error error;
  if (!binary->dwarf && !(binary->dwarf = dwarf_file_open(file, &error))) {
    profile_warn(rows->profile, "%s: its debug data is damaged, so lines are missing: %s",
                 file->path, error.message);
    return false;
  }
  if (binary->dwarf->missing_shared)
    profile_warn(rows->profile,
                 "%s: its debug data needs %s, without which inlined calls lack names", path,
                 binary->dwarf->missing_shared);
  return dwarf_sweep(binary->dwarf, binary->file, rows);
}

static void describe_object(const Binary *binary, const ObjectRows *rows, uint32_t flags) {
  Profile *profile = rows->profile;
  Object *object = &profile->objects.items[rows->object];
  const char *path = binary->file->path;
  object->flags |= flags | (binary->is_image || path_is_system(path) ? OBJECT_IS_SYSTEM : 0);
  object->build_id = profile_intern(profile, str_from(binary->file->build_id));
  AUTO_ARENA Arena arena = {0};
  if (!binary->is_image && !has_changed(binary))
    object->debug_advice =
        profile_intern(profile, debug_advice(&arena, path, object->flags, binary->is_stripped));
}

void binary_symbolize_rows(Binary *binary, const ObjectRows *rows) {
  await_inflater(binary);
  uint32_t flags = rows->functions.count ? OBJECT_LACKS_LINES : 0;
  if (rows->functions.count && has_changed(binary)) {
    profile_warn(rows->profile,
                 "%s was overwritten during the run, so its names and lines are lost",
                 object_rows_path(rows));
  } else if (rows->functions.count) {
    read_ranges(binary);
    function_names_from_symbols(rows, &binary->symbols, &binary->ranges);
    ifunc_names_assign(rows, binary->file, &binary->symbols);
    release_pages(binary);
    if (add_lines(binary, rows))
      flags = 0;
    drop_dwarf(binary); // Before the code is copied, so that the two peaks do not add up.
    code_bytes_embed(binary->file, &binary->ranges, rows);
    release_pages(binary);
  }
  drop_dwarf(binary);
  if (function_names_from_addresses(rows))
    flags |= OBJECT_LACKS_SYMBOLS;
  describe_object(binary, rows, flags);
}

void binary_symbolize(Binary *binary, Profile *profile, ObjectId object) {
  ObjectRows rows = object_rows_find(profile, object);
  binary_symbolize_rows(binary, &rows);
  object_rows_free(&rows);
}
