#include "translator/guest/loader.h"

#include "translator/guest/program_file.h"
#include "translator/host/channel.h"
#include "translator/host/journal.h"
#include "translator/kernel/mappings.h"
#include "translator/kernel/paths.h"
#include "translator/repeatable/addresses.h"
#include "translator/repeatable/processor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  uint64_t bias, end, entry, headers, code_start, code_end;
  bool wants_executable_stack;
} Loaded;

typedef struct {
  uint64_t start, end, alignment;
} Extent;

static _Noreturn void refuse(const char *name, const char *problem, int64_t error) {
  char reason[TEXT_SIZE];
  snprintf(reason, sizeof reason, "cannot run %s: %s: %s", name, problem,
           strerrordesc_np((int)-error));
  channel_refuse(FAILURE_CANNOT_RUN, reason);
}

static uint64_t map_or_refuse(const char *name, SystemCall call) {
  int64_t address = system_call(&call);
  if (system_failed(address))
    refuse(name, "mapping it failed", address);
  return address;
}

static Extent extent_of(const Elf64_Phdr *segments, size_t count) {
  Extent extent = {UINT64_MAX, 0, PAGE_BYTES};
  for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
    if (segment->p_type != PT_LOAD)
      continue;
    if (page_floor(segment->p_vaddr) < extent.start)
      extent.start = page_floor(segment->p_vaddr);
    if (page_ceiling(segment->p_vaddr + segment->p_memsz) > extent.end)
      extent.end = page_ceiling(segment->p_vaddr + segment->p_memsz);
    if (segment->p_align > extent.alignment && !(segment->p_align & (segment->p_align - 1)))
      extent.alignment = segment->p_align;
  }
  return extent;
}

// Finds the object its addresses, and returns its bias. They are left unmapped, so
// that gaps between segments are gaps; nothing else maps memory meanwhile.
static uint64_t find_room(const char *name, Extent extent, bool is_fixed) {
  uint64_t size = extent.end - extent.start + (is_fixed ? 0 : extent.alignment - PAGE_BYTES);
  uint64_t flags =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (is_fixed ? MAP_FIXED_NOREPLACE : 0);
  uint64_t hint = is_fixed ? extent.start : mappings_place_object(size);
  if (is_repeatable && !hint && !is_fixed)
    hint = addresses_take(size);
  flags |= is_repeatable && hint ? MAP_FIXED_NOREPLACE : 0;
  uint64_t start =
      map_or_refuse(name, (SystemCall){SYS_mmap, {hint, size, PROT_NONE, flags, WORD(-1)}});
  SYSTEM_CALL(SYS_munmap, start, size);
  return (start - extent.start + extent.alignment - 1) & -extent.alignment;
}

static int protection_of(const Elf64_Phdr *segment) {
  return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
         (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static void map_segment(const char *name, int fd, const Elf64_Phdr *segment, uint64_t bias) {
  int protection = protection_of(segment);
  uint64_t start = page_floor(bias + segment->p_vaddr);
  uint64_t file_end = segment->p_filesz ? bias + segment->p_vaddr + segment->p_filesz : start;
  uint64_t zeroes_start = page_ceiling(file_end);
  uint64_t end = page_ceiling(bias + segment->p_vaddr + segment->p_memsz);
  if (file_end > start)
    map_or_refuse(name, (SystemCall){SYS_mmap,
                                     {start, file_end - start, protection, MAP_PRIVATE | MAP_FIXED,
                                      fd, page_floor(segment->p_offset)}});
  if (segment->p_memsz > segment->p_filesz && protection & PROT_WRITE)
    memset((void *)file_end, 0, zeroes_start - file_end);
  if (end > zeroes_start)
    map_or_refuse(name, (SystemCall){SYS_mmap,
                                     {zeroes_start, end - zeroes_start, protection | PROT_WRITE,
                                      MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, WORD(-1)}});
}

static Loaded load(const char *name, const ProgramFile *file, bool is_program) {
  const Elf64_Ehdr *header = &file->header;
  const Elf64_Phdr *end = file->segments + header->e_phnum;
  Extent extent = extent_of(file->segments, header->e_phnum);
  uint64_t bias = find_room(name, extent, header->e_type == ET_EXEC);
  Loaded loaded = {.bias = bias, .end = bias + extent.end, .entry = bias + header->e_entry};
  for (const Elf64_Phdr *segment = file->segments; segment < end; segment++) {
    if (segment->p_type == PT_GNU_STACK)
      loaded.wants_executable_stack = segment->p_flags & PF_X;
    if (segment->p_type != PT_LOAD)
      continue;
    map_segment(name, file->fd, segment, bias);
    if (segment->p_flags & PF_X) {
      loaded.code_start = loaded.code_end ? loaded.code_start : bias + segment->p_vaddr;
      loaded.code_end = bias + segment->p_vaddr + segment->p_filesz;
    }
    if (header->e_phoff - segment->p_offset < segment->p_filesz)
      loaded.headers = bias + segment->p_vaddr + (header->e_phoff - segment->p_offset);
  }
  for (const Elf64_Phdr *segment = file->segments; segment < end; segment++)
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_memsz)
      regions_map_code(page_floor(bias + segment->p_vaddr),
                       page_ceiling(bias + segment->p_vaddr + segment->p_memsz), file->fd,
                       page_floor(segment->p_offset), segment->p_flags & PF_W, is_program);
  for (const Elf64_Phdr *segment = file->segments; segment < end; segment++)
    if (is_repeatable && segment->p_type == PT_GNU_PROPERTY)
      processor_suit_program(file->fd, segment->p_offset);
  if (is_program)
    paths_set_program(file->fd, journal->request.kept_fd);
  SYSTEM_CALL(SYS_close, file->fd);
  return loaded;
}

static void add_vdso(uint64_t start) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)start;
  Extent extent = extent_of((const Elf64_Phdr *)(start + header->e_phoff), header->e_phnum);
  regions_map_vdso(start, start + extent.end - extent.start);
}

static void make_stack_executable(uint64_t address) {
  int protection = PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN;
  if (SYSTEM_CALL(SYS_mprotect, page_floor(address), PAGE_BYTES, protection) == 0)
    mappings_note_protection(page_floor(address), page_floor(address) + PAGE_BYTES, protection);
}

LoadedProgram loader_load(int fd, const char *name, Elf64_auxv_t *auxiliary_vector) {
  static ProgramFile program_file, loader_file;
  program_file_read(&program_file, fd);
  Loaded program = load(name, &program_file, true);
  if (program_file.header.e_type == ET_EXEC)
    mappings_emulate_break(program.end);
  else if (is_repeatable)
    mappings_emulate_break(FIXED_HEAP_START);
  if (program.wants_executable_stack)
    make_stack_executable(is_repeatable ? WORD(name) : WORD(auxiliary_vector));

  Loaded loader = {.entry = program.entry};
  if (program_file.loader[0]) {
    int error = program_file_open(&loader_file, AT_FDCWD, program_file.loader, 0);
    if (error || loader_file.kind != PROGRAM_TRANSLATABLE)
      refuse(name, program_file.loader, error ? error : -ELIBBAD);
    loader = load(name, &loader_file, false);
  }

  for (Elf64_auxv_t *entry = auxiliary_vector; entry->a_type != AT_NULL; entry++) {
    uint64_t *value = &entry->a_un.a_val;
    if (entry->a_type == AT_PHDR)
      *value = program.headers;
    else if (entry->a_type == AT_PHNUM)
      *value = program_file.header.e_phnum;
    else if (entry->a_type == AT_ENTRY)
      *value = program.entry;
    else if (entry->a_type == AT_BASE)
      *value = loader.bias;
    else if (entry->a_type == AT_EXECFN)
      *value = WORD(name);
    else if (entry->a_type == AT_SYSINFO_EHDR)
      add_vdso(*value);
  }
  return (LoadedProgram){loader.entry, program.entry, loader.bias, program.code_start,
                         program.code_end};
}
