#include "formats/quern/section.h"

#include "base/memory.h"
#include "base/vec.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

struct SectionReader {
  Input *input;
  uint32_t checksum; // Of all bytes so far, checksums left out.
  ZSTD_DCtx *decompressor;
  VEC(char) unpacked;
  uint64_t total_size; // Of all content so far.

  // The current section.
  uint64_t offset;
  SectionHeader header;
  char name[SECTION_NAME_LIMIT + 1];
  Str stored;
};

bool section_locate_error(const SectionReader *reader, Error *error) {
  if (reader->name[0])
    error_prefix(error, "section %s: ", reader->name);
  return error_prefix(error, "%s: byte %" PRIu64 ": ", input_name(reader->input), reader->offset);
}

// Takes `size` bytes and the checksum that follows them.
static bool take_checked(SectionReader *reader, size_t size, Str *bytes, Error *error) {
  uint64_t start = input_offset(reader->input);
  uint32_t checksum;
  Str taken = input_take(reader->input, size + sizeof checksum);
  *bytes = (Str){taken.data, size};
  if (taken.size < size + sizeof checksum)
    return error_set(error,
                     "%s: byte %" PRIu64 ": the file is truncated here; copy or record it again",
                     input_name(reader->input), input_offset(reader->input));
  memcpy(&checksum, taken.data + size, sizeof checksum);
  reader->checksum = libdeflate_crc32(reader->checksum, bytes->data, size);
  if (le32toh(checksum) != reader->checksum)
    return error_set(error,
                     "%s: bytes %" PRIu64 " to %" PRIu64
                     ": the file is damaged (wrong checksum); copy or record it again",
                     input_name(reader->input), start, input_offset(reader->input) - 1);
  return true;
}

static bool read_file_header(SectionReader *reader, Error *error) {
  uint32_t version;
  Str header;
  if (!take_checked(reader, QUERN_SIGNATURE.size + sizeof version, &header, error))
    return false;
  memcpy(&version, header.data + QUERN_SIGNATURE.size, sizeof version);
  if (le32toh(version) != QUERN_FORMAT_VERSION)
    return error_set(error,
                     "%s: the file has format version %" PRIu32
                     ", and this quern reads version %d; upgrade quern",
                     input_name(reader->input), le32toh(version), QUERN_FORMAT_VERSION);
  return true;
}

SectionReader *section_reader_start(Input *input, Error *error) {
  SectionReader *reader = memory_new(1, sizeof *reader);
  reader->input = input;
  reader->decompressor = ZSTD_createDCtx();
  if (!reader->decompressor)
    memory_exhausted();
  if (read_file_header(reader, error))
    return reader;
  section_reader_free(reader);
  return NULL;
}

void section_reader_free(SectionReader *reader) {
  ZSTD_freeDCtx(reader->decompressor);
  VEC_FREE(&reader->unpacked);
  free(reader);
}

static bool check_sizes(SectionReader *reader, Error *error) {
  const SectionHeader *header = &reader->header;
  if (!header->name_size || header->name_size > SECTION_NAME_LIMIT)
    return error_set(error, "a section's name has %d bytes", header->name_size);
  if (header->size > SECTION_SIZE_LIMIT || header->stored_size > SECTION_SIZE_LIMIT)
    return error_set(error, "a section is larger than the limit of 4 MiB");
  reader->total_size += header->size;
  if (reader->total_size > INPUT_SIZE_LIMIT)
    return error_set(error, "the content is larger than the limit of 64 GiB");
  return true;
}

bool section_read(SectionReader *reader, Section *section, Error *error) {
  SectionHeader *header = &reader->header;
  reader->offset = input_offset(reader->input);
  reader->name[0] = '\0';
  Str bytes;
  if (!take_checked(reader, sizeof *header, &bytes, error))
    return false;
  memcpy(header, bytes.data, sizeof *header);
  header->count = le32toh(header->count);
  header->size = le32toh(header->size);
  header->stored_size = le32toh(header->stored_size);
  if (!check_sizes(reader, error))
    return section_locate_error(reader, error);

  if (!take_checked(reader, (size_t)header->name_size + header->stored_size, &bytes, error))
    return false;
  memcpy(reader->name, bytes.data, header->name_size);
  reader->name[header->name_size] = '\0';
  reader->stored = (Str){bytes.data + header->name_size, header->stored_size};
  *section = (Section){.name = reader->name,
                       .type = header->type,
                       .is_required = header->flags & SECTION_IS_REQUIRED,
                       .count = header->count};
  return true;
}

bool section_unpack(SectionReader *reader, Section *section, Error *error) {
  const SectionHeader *header = &reader->header;
  if (header->compression == SECTION_UNCOMPRESSED) {
    section->content = reader->stored;
  } else if (header->compression == SECTION_ZSTD) {
    VEC_RESERVE(&reader->unpacked, (size_t)header->size + 1);
    size_t size = ZSTD_decompressDCtx(reader->decompressor, reader->unpacked.items, header->size,
                                      reader->stored.data, reader->stored.size);
    if (ZSTD_isError(size))
      return error_set(error, "it cannot be decompressed: %s", ZSTD_getErrorName(size));
    section->content = (Str){reader->unpacked.items, size};
  } else {
    return error_set(error, "compression %d is unknown; upgrade quern", header->compression);
  }
  if (section->content.size != header->size)
    return error_set(error, "it holds %zu bytes, not the %" PRIu32 " that its header states",
                     section->content.size, header->size);
  // Every item takes a byte or more, so callers may allocate by the count.
  if (section->count > section->content.size)
    return error_set(error, "%zu bytes cannot hold %zu items", section->content.size,
                     section->count);
  return true;
}
