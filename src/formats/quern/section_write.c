#include "formats/quern/section.h"

#include "base/memory.h"
#include "base/vec.h"

#include <assert.h>
#include <endian.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

// Writing counts toward the time of a recording, so speed comes before size. Machine code
// takes three times as long at level 1, and the file shrinks by a fifth.
enum {
  LEVEL_FOR_INTEGERS = 1,
  LEVEL_FOR_BYTES = -10,
  LEVEL_FOR_SIZE = 3,
  LEAST_COMPRESSED_SIZE = 128
};

struct SectionWriter {
  FILE *stream;
  uint32_t checksum; // Of all bytes so far, checksums left out.
  bool prefers_size;
  ZSTD_CCtx *compressor;
  VEC(char) compressed;
};

static void put(SectionWriter *writer, Str bytes) {
  if (!bytes.size) // A null pointer would restart the checksum.
    return;
  writer->checksum = libdeflate_crc32(writer->checksum, bytes.data, bytes.size);
  fwrite(bytes.data, 1, bytes.size, writer->stream);
}

static void put_checksum(SectionWriter *writer) {
  uint32_t checksum = htole32(writer->checksum);
  fwrite(&checksum, sizeof checksum, 1, writer->stream);
}

SectionWriter *section_writer_start(FILE *stream) {
  SectionWriter *writer = memory_new(1, sizeof *writer);
  writer->stream = stream;
  writer->compressor = ZSTD_createCCtx();
  if (!writer->compressor)
    memory_exhausted();
  uint32_t version = htole32(QUERN_FORMAT_VERSION);
  put(writer, QUERN_SIGNATURE);
  put(writer, (Str){(const char *)&version, sizeof version});
  put_checksum(writer);
  return writer;
}

void section_writer_prefer_size(SectionWriter *writer) {
  writer->prefers_size = true;
}

// Returns `content` itself unless compressing makes it smaller.
static Str compress(SectionWriter *writer, SectionType type, Str content) {
  if (content.size < LEAST_COMPRESSED_SIZE)
    return content;
  int level = writer->prefers_size    ? LEVEL_FOR_SIZE
              : type == SECTION_BYTES ? LEVEL_FOR_BYTES
                                      : LEVEL_FOR_INTEGERS;
  VEC_RESERVE(&writer->compressed, ZSTD_compressBound(content.size));
  size_t size = ZSTD_compressCCtx(writer->compressor, writer->compressed.items,
                                  writer->compressed.capacity, content.data, content.size, level);
  return ZSTD_isError(size) || size >= content.size ? content
                                                    : (Str){writer->compressed.items, size};
}

void section_write(SectionWriter *writer, Section section) {
  Str name = str_from(section.name);
  assert(name.size <= SECTION_NAME_LIMIT && section.content.size <= SECTION_SIZE_LIMIT);
  Str stored = compress(writer, section.type, section.content);
  SectionHeader header = {
      .type = (uint8_t)section.type,
      .flags = section.is_required ? SECTION_IS_REQUIRED : 0,
      .compression = stored.size < section.content.size ? SECTION_ZSTD : SECTION_UNCOMPRESSED,
      .name_size = (uint8_t)name.size,
      .count = htole32((uint32_t)section.count),
      .size = htole32((uint32_t)section.content.size),
      .stored_size = htole32((uint32_t)stored.size),
  };
  put(writer, (Str){(const char *)&header, sizeof header});
  put_checksum(writer);
  put(writer, name);
  put(writer, stored);
  put_checksum(writer);
}

void section_writer_finish(SectionWriter *writer) {
  section_write(writer, (Section){.name = SECTION_END, .type = SECTION_BYTES, .is_required = true});
  ZSTD_freeCCtx(writer->compressor);
  VEC_FREE(&writer->compressed);
  free(writer);
}
