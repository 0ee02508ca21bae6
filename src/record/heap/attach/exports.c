#include "record/heap/attach/exports.h"

#include "base/processor.h"
#include "symbols/symbol_sections.h"

#include <fcntl.h>
#include <glib.h>

static ElfFile *open_file(const Mapping *mapping) {
  if (!mapping->descriptor)
    return NULL;
  Error ignored;
  ElfFile *file = elf_file_open(fcntl(mapping->descriptor, F_DUPFD_CLOEXEC, 0), "", &ignored);
  if (file && (file->header.e_machine != PROCESSOR_ELF_MACHINE ||
               file->header.e_ident[EI_CLASS] != ELFCLASS64))
    elf_file_close(g_steal_pointer(&file));
  return file;
}

static uint64_t place_in_process(const Mapping *mapping, const ElfFile *file, const char *byte) {
  uint64_t offset = (uint64_t)(byte - file->image.data) - mapping->offset;
  return byte && offset < mapping->size ? mapping->start + offset : 0;
}

uint64_t exports_find(const Mapping *mapping, const char *name) {
  ElfFile *file = open_file(mapping);
  if (!file)
    return 0;
  SymbolSection table = symbol_section_find(file, SHT_DYNSYM);
  uint64_t address = 0;
  Elf64_Sym entry;
  for (size_t at = 0; !address && at + sizeof entry <= table.entries.size; at += sizeof entry) {
    memcpy(&entry, table.entries.data + at, sizeof entry);
    if (entry.st_shndx != SHN_UNDEF && entry.st_name < table.names.size &&
        g_str_equal(table.names.data + entry.st_name, name))
      address = place_in_process(mapping, file, elf_file_bytes(file, entry.st_value).data);
  }
  elf_file_close(file);
  return address;
}

uint64_t exports_find_system_call(const Mapping *mapping) {
  static const char INSTRUCTION[] = {0x0f, 0x05};
  ElfFile *file = open_file(mapping);
  if (!file)
    return 0;
  size_t start = MIN(mapping->offset, file->image.size);
  uint64_t address = place_in_process(
      mapping, file,
      memmem(file->image.data + start, file->image.size - start, INSTRUCTION, sizeof INSTRUCTION));
  elf_file_close(file);
  return address;
}
