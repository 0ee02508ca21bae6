// A mapped ELF file: its sections, its segments, and where its code lies.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "base/vec.h"

#include <gelf.h>
#include <sys/stat.h>

// An executable section, or an executable segment in a file without sections.
typedef struct {
  uint64_t start, end;
  bool is_stubs;
} CodeArea;

typedef struct {
  int fd;
  char *path;
  struct stat status; // When it was opened.
  Elf *elf;           // For headers. It would keep a copy of each section read through it.
  Str image;          // The whole file, mapped.
  GElf_Ehdr header;
  char *build_id; // In hexadecimal; empty if there is none.
  bool has_sections;
  VEC(GElf_Phdr) segments;
  VEC(CodeArea) areas; // Sorted and disjoint.
} ElfFile;

// Takes over `fd`, even on failure.
ElfFile *elf_file_open(int fd, const char *path, Error *error);

// Both return null unless `path` is a regular, readable ELF file.
ElfFile *elf_file_open_path(const char *path, Error *error);
ElfFile *elf_file_try(const char *path);

// Each open file holds a descriptor. This raises our limit on them, which later children inherit.
void elf_file_allow_many(void);

void elf_file_close(ElfFile *file);

// Whether it was written in place since it was opened. Reading it is then unsafe.
bool elf_file_has_changed(const ElfFile *file);

// Of an address, in bytes.
size_t elf_file_word_size(const ElfFile *file);

typedef struct {
  uint64_t start, end;
} LoadedExtent;

// The addresses of all that is loaded; both 0 if nothing is.
LoadedExtent elf_file_extent(const ElfFile *file);

// Both return null if there is none.
const GElf_Phdr *elf_file_segment(const ElfFile *file, uint32_t type);
const CodeArea *elf_file_area(const ElfFile *file, uint64_t address);

// Returns the bytes that are loaded from `address` to the end of its segment.
Str elf_file_bytes(const ElfFile *file, uint64_t address);

// Returns nothing for a section that does not lie within the file.
Str elf_file_section_bytes(const ElfFile *file, const GElf_Shdr *header);

// Takes the pages read so far out of our resident set. Pointers stay valid.
void elf_file_release_pages(const ElfFile *file);

// Returns the section of that name if it has contents, and fills in `header`.
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);

// Returns the empty string for a section that has no name.
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);

char *elf_format_build_id(const void *bytes, size_t size);
