#include "formats/perf_data/stream.h"

#include "base/memory.h"

enum { UNPACK_STEP = 256 * 1024, RELEASE_STEP = 4 << 20 };

// Records wait to be put in order, so pages are kept for a while after they were passed.
enum { RELEASE_LAG = 8 << 20 };

static Str peek(const RecordStream *stream, size_t size) {
  if (!stream->whole.size)
    return input_peek(stream->input, size);
  size_t left = stream->whole.size - stream->offset;
  return (Str){stream->whole.data + stream->offset, size < left ? size : left};
}

static bool skip(RecordStream *stream, uint64_t size) {
  if (stream->whole.size ? size > stream->whole.size - stream->offset
                         : !input_skip(stream->input, size))
    return false;
  if (stream->whole.size &&
      stream->offset - stream->released_offset >= RELEASE_LAG + RELEASE_STEP) {
    input_release(stream->input, (Str){stream->whole.data + stream->released_offset, RELEASE_STEP});
    stream->released_offset += RELEASE_STEP;
  }
  stream->offset += size;
  return true;
}

static Str take(RecordStream *stream, size_t size) {
  if (stream->whole.size) {
    Str bytes = peek(stream, size);
    skip(stream, bytes.size);
    return bytes;
  }
  Str bytes = input_take(stream->input, size);
  stream->offset += bytes.size;
  return bytes;
}

// Sets all but the body, and returns the size of the whole record.
static size_t read_header(const RecordStream *stream, Str bytes, Record *record) {
  Wire wire = wire_over(bytes, stream->is_big_endian);
  record->type = wire_u32(&wire);
  record->misc = wire_u16(&wire);
  return wire_u16(&wire);
}

static Wire body_of(const RecordStream *stream, const char *start, size_t size) {
  return wire_over((Str){start + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE},
                   stream->is_big_endian);
}

static StreamStep damaged(const RecordStream *stream, Error *error, const char *cause) {
  input_fail_at(stream->input, stream->position, error, "%s", cause);
  return STREAM_DAMAGED;
}

static StreamStep cut_short(RecordStream *stream) {
  stream->is_cut_short = true;
  return STREAM_ENDED;
}

static size_t unpacked_left(const RecordStream *stream) {
  return stream->unpacked.count - stream->unpacked_next;
}

static bool unpack_more(RecordStream *stream, Error *error) {
  size_t kept = unpacked_left(stream);
  VEC_RESERVE(&stream->unpacked, kept + UNPACK_STEP);
  memmove(stream->unpacked.items, stream->unpacked.items + stream->unpacked_next, kept);
  ZSTD_outBuffer room = {stream->unpacked.items, kept + UNPACK_STEP, kept};
  size_t result = ZSTD_decompressStream(stream->decompressor, &room, &stream->packed);
  if (ZSTD_isError(result))
    return input_fail_at(stream->input, stream->position, error,
                         "a compressed record is damaged: %s", ZSTD_getErrorName(result));
  stream->unpacked_next = 0;
  stream->unpacked.count = room.pos;
  stream->unpacked_total += room.pos - kept;
  stream->has_more_unpacked = room.pos == room.size || stream->packed.pos < stream->packed.size;
  return stream->unpacked_total <= INPUT_SIZE_LIMIT ||
         input_fail_at(stream->input, stream->position, error,
                       "the records unpack to more than the limit of 64 GiB");
}

// Ends when the next record needs more of the file.
static StreamStep next_unpacked(RecordStream *stream, Record *record, Error *error) {
  for (;;) {
    if (unpacked_left(stream) >= RECORD_HEADER_SIZE) {
      Str left = {stream->unpacked.items + stream->unpacked_next, unpacked_left(stream)};
      size_t size = read_header(stream, left, record);
      if (size < RECORD_HEADER_SIZE)
        return damaged(stream, error, "a compressed record holds one smaller than its header");
      if (size <= left.size) {
        record->body = body_of(stream, left.data, size);
        stream->unpacked_next += size;
        return STREAM_RECORD;
      }
    }
    if (!stream->has_more_unpacked)
      return STREAM_ENDED;
    if (!unpack_more(stream, error))
      return STREAM_DAMAGED;
  }
}

static uint64_t payload_size(const Record *record) {
  Wire body = record->body;
  if (record->type == RECORD_TRACING_DATA)
    return wire_u32(&body);
  return record->type == RECORD_HARDWARE_TRACE ? wire_u64(&body) : 0;
}

static StreamStep next_stored(RecordStream *stream, Record *record, Error *error) {
  if (!skip(stream, stream->payload_size))
    return cut_short(stream);
  stream->payload_size = 0;
  stream->position = stream->offset;
  bool is_endless = stream->end == STREAM_ENDLESS;
  Str header = peek(stream, RECORD_HEADER_SIZE);
  if (stream->position >= stream->end || (is_endless && !header.size))
    return unpacked_left(stream) ? cut_short(stream) : STREAM_ENDED;
  size_t size = read_header(stream, header, record);
  // A file that was being written when its machine stopped may end in zeroes.
  if (header.size < RECORD_HEADER_SIZE || (is_endless && !size && !record->type))
    return cut_short(stream);
  if (size < RECORD_HEADER_SIZE)
    return damaged(stream, error, "a record is smaller than its header");
  Str bytes = take(stream, size);
  if (bytes.size < size)
    return cut_short(stream);
  record->body = body_of(stream, bytes.data, size);
  stream->payload_size = payload_size(record);
  uint64_t room = stream->end - stream->position;
  if (size > room || stream->payload_size > room - size)
    return damaged(stream, error, "a record runs past the end of the data");
  return STREAM_RECORD;
}

static bool start_unpacking(RecordStream *stream, Record *record) {
  Wire data = record->body;
  if (record->type == RECORD_COMPRESSED_ALIGNED)
    data = wire_take(&record->body, wire_u64(&record->body));
  if (!stream->decompressor)
    stream->decompressor = ZSTD_createDStream();
  if (!stream->decompressor)
    memory_exhausted();
  stream->packed = (ZSTD_inBuffer){data.bytes.at, wire_left(&data), 0};
  stream->has_more_unpacked = stream->packed.size > 0;
  return !data.bytes.failed;
}

// Only between compressed records, since looking ahead in a pipe moves the bytes of the last.
static bool is_bomb(RecordStream *stream) {
  size_t margin = bomb_watch_margin(&stream->watch, stream->unpacked_total, stream->offset);
  return margin && peek(stream, margin).size == margin;
}

StreamStep record_stream_next(RecordStream *stream, Record *record, Error *error) {
  for (;;) {
    StreamStep step = next_unpacked(stream, record, error);
    stream->is_record_lasting = step == STREAM_ENDED && stream->whole.size;
    if (step != STREAM_ENDED)
      return step;
    if (is_bomb(stream))
      return damaged(stream, error, BOMB_CAUSE);
    step = next_stored(stream, record, error);
    if (step != STREAM_RECORD ||
        (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED_ALIGNED))
      return step;
    if (!start_unpacking(stream, record))
      return damaged(stream, error, "a compressed record is too short for its data");
  }
}

void record_stream_free(RecordStream *stream) {
  ZSTD_freeDStream(stream->decompressor);
  VEC_FREE(&stream->unpacked);
}
