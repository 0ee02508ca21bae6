#include "formats/perf_data/header.h"

#include "formats/perf_data/read.h"

#include <inttypes.h>

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, FEATURE_WORDS = 4, SECTION_SIZE = 16 };
enum { SHORTEST_HEADER_SIZE = 72, HALF_WORD_BITS = 32 };

// The host's name. Every file with features has it, so it shows how wide the bitmap's words are.
enum { FEATURE_ALWAYS_PRESENT = 1 << 3 };

typedef struct {
  uint64_t offset, size;
} Section;

typedef struct {
  Input *input;
  Str whole;
  bool is_big_endian;
  Recording *recording;
} File;

static bool is_big_endian(Str head) {
  return str_starts_with(head, STR("2ELIFREP"));
}

bool perf_data_recognize(Str head) {
  return str_starts_with(head, STR("PERFILE2")) || str_starts_with(head, STR("PERFFILE")) ||
         is_big_endian(head);
}

static Section read_section(Wire *wire) {
  Section section = {.offset = wire_u64(wire)};
  section.size = wire_u64(wire);
  return section;
}

// The result has failed if the section is not all there.
static Wire open_section(const File *file, Section section) {
  Wire wire = wire_over(file->whole, file->is_big_endian);
  wire_take(&wire, section.offset);
  return wire.bytes.failed ? wire : wire_take(&wire, section.size);
}

static bool fail_early_end(const File *file, uint64_t size, Error *error) {
  return input_fail_at(file->input, size, error,
                       "the file ends before it has said which events it holds");
}

// Each entry is an attribute, and then the section that holds its ids.
static bool read_attributes(const File *file, Section section, uint64_t entry_size, Error *error) {
  if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || section.size % entry_size)
    return input_fail_at(file->input, PIPE_HEADER_SIZE, error,
                         "%" PRIu64 " bytes cannot hold attributes of %" PRIu64 " bytes each",
                         section.size, entry_size);
  Wire entries = open_section(file, section);
  uint64_t id_bytes = 0;
  for (uint64_t at = section.offset; wire_left(&entries); at += entry_size) {
    Attribute attribute = attribute_decode(wire_take(&entries, entry_size - SECTION_SIZE));
    Wire ids = open_section(file, read_section(&entries));
    id_bytes += wire_left(&ids);
    if (ids.bytes.failed || id_bytes > file->whole.size)
      return input_fail_at(file->input, at, error, "an event's ids do not fit in the file");
    Error cause;
    if (!perf_counters_add(&file->recording->counters, attribute, ids, &cause))
      return input_fail_at(file->input, at, error, "%s", cause.message);
  }
  return !entries.bytes.failed || fail_early_end(file, file->whole.size, error);
}

static void read_feature_bits(Wire *header, uint64_t bits[FEATURE_WORDS]) {
  for (size_t i = 0; i < FEATURE_WORDS; i++)
    bits[i] = wire_u64(header);
  if (header->is_big_endian && !(bits[0] & FEATURE_ALWAYS_PRESENT) &&
      bits[0] >> HALF_WORD_BITS & FEATURE_ALWAYS_PRESENT)
    for (size_t i = 0; i < FEATURE_WORDS; i++)
      bits[i] = bits[i] << HALF_WORD_BITS | bits[i] >> HALF_WORD_BITS;
}

// After the records stands a section for each bit that is set.
static bool read_features(const File *file, Wire *header, uint64_t table_offset, Error *error) {
  uint64_t bits[FEATURE_WORDS];
  read_feature_bits(header, bits);
  for (unsigned feature = 0; feature < FEATURE_WORDS * WORD_BITS; feature++) {
    if (!(bits[feature / WORD_BITS] >> feature % WORD_BITS & 1))
      continue;
    Wire entry = open_section(file, (Section){table_offset, SECTION_SIZE});
    if (entry.bytes.failed) {
      input_note_cut_short(file->input);
      break;
    }
    table_offset += SECTION_SIZE;
    Section section = read_section(&entry);
    Wire content = open_section(file, section);
    if (content.bytes.failed)
      input_note_cut_short(file->input);
    else if (!recording_read_feature(file->recording, feature, content))
      return input_fail_at(file->input, section.offset, error,
                           "feature %u is too short for what it announces", feature);
  }
  return true;
}

static bool read_file_header(File *file, uint64_t size, RecordStream *stream, Error *error) {
  if (size < SHORTEST_HEADER_SIZE)
    return input_fail_at(file->input, MAGIC_SIZE, error, "a header cannot have %" PRIu64 " bytes",
                         size);
  if (!input_whole(file->input, &file->whole, error))
    return false;
  Wire header = open_section(file, (Section){PIPE_HEADER_SIZE, size - PIPE_HEADER_SIZE});
  if (header.bytes.failed)
    return fail_early_end(file, file->whole.size, error);
  uint64_t entry_size = wire_u64(&header);
  if (!read_attributes(file, read_section(&header), entry_size, error))
    return false;
  Section data = read_section(&header);
  for (Wire names = open_section(file, read_section(&header)); wire_left(&names);)
    recording_read_tracepoint_name(file->recording, &names);
  if (data.offset < size || __builtin_add_overflow(data.offset, data.size, &stream->end))
    return input_fail_at(file->input, PIPE_HEADER_SIZE, error,
                         "the records cannot lie where the header says");
  stream->whole = file->whole;
  stream->offset = data.offset < file->whole.size ? data.offset : file->whole.size;
  if (data.size)
    return read_features(file, &header, stream->end, error);
  // perf writes the size and the features last, so it was killed.
  stream->end = STREAM_ENDLESS;
  stream->is_cut_short = true;
  return true;
}

bool perf_data_header_read(Input *input, Recording *recording, RecordStream *stream, Error *error) {
  Str head = input_peek(input, PIPE_HEADER_SIZE);
  File file = {input, .is_big_endian = is_big_endian(head), .recording = recording};
  *stream = (RecordStream){input, .end = STREAM_ENDLESS, .is_big_endian = file.is_big_endian};
  Wire wire = wire_over(head, file.is_big_endian);
  wire_take(&wire, MAGIC_SIZE);
  uint64_t size = wire_u64(&wire);
  if (wire.bytes.failed)
    return fail_early_end(&file, head.size, error);
  if (size != PIPE_HEADER_SIZE)
    return read_file_header(&file, size, stream, error);
  stream->offset = PIPE_HEADER_SIZE;
  return input_skip(input, PIPE_HEADER_SIZE);
}
