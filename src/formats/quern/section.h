// The outer layer of a .quern file: a signature, a version, and a run of named,
// checksummed, compressed sections. docs/file-format.md describes the bytes,
// which are frozen: every release must read what any earlier one wrote.
#pragma once
#include "base/error.h"
#include "formats/input.h"

#include <stdint.h>
#include <stdio.h>

#define QUERN_SIGNATURE STR("\x89QUERN\r\n")
enum { QUERN_FORMAT_VERSION = 1, SECTION_NAME_LIMIT = 64, SECTION_SIZE_LIMIT = 4 << 20 };

typedef enum {
  SECTION_BYTES = 1,
  SECTION_INTEGERS = 2,    // See integers.h.
  SECTION_DIFFERENCES = 3, // Integers, each less the one before it in the section.
} SectionType;

enum { SECTION_IS_REQUIRED = 1 << 0 };
enum { SECTION_UNCOMPRESSED = 0, SECTION_ZSTD = 1 };

// As in the file, little-endian.
typedef struct {
  uint8_t type, flags, compression, name_size;
  uint32_t count, size, stored_size;
} SectionHeader;

typedef struct {
  const char *name;
  SectionType type;
  bool is_required; // A reader that does not know the name must refuse the file.
  size_t count;     // Of bytes or integers.
  Str content;
} Section;

#define SECTION_END "end"

typedef struct SectionWriter SectionWriter;

SectionWriter *section_writer_start(FILE *stream);
void section_writer_prefer_size(SectionWriter *writer);
void section_write(SectionWriter *writer, Section section);

// Writes the end section and frees `writer`.
void section_writer_finish(SectionWriter *writer);

typedef struct SectionReader SectionReader;

// Checks the signature and the version.
SectionReader *section_reader_start(Input *input, Error *error);
void section_reader_free(SectionReader *reader);

// Reads and checks the next section, but leaves its content empty: an unknown section may be
// packed in an unknown way. The section holds until the next call.
bool section_read(SectionReader *reader, Section *section, Error *error);
bool section_unpack(SectionReader *reader, Section *section, Error *error);

// Puts the file's name and the current section's position before the error; returns false.
bool section_locate_error(const SectionReader *reader, Error *error);
