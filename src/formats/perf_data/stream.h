// The records of a perf.data file, one after another, with the compressed ones unpacked.
#pragma once
#include "formats/bomb.h"
#include "formats/perf_data/kernel/record.h"

#include <zstd.h>

// The records that perf itself writes. Lower types are the kernel's.
enum {
  RECORD_ATTRIBUTE = 64,
  RECORD_TRACEPOINT_NAME = 65,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_END_OF_ROUND = 68,
  RECORD_HARDWARE_TRACE = 71,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED_ALIGNED = 83,
};

#define STREAM_ENDLESS UINT64_MAX

// Set the first group of fields and zero the rest.
typedef struct {
  Input *input;
  Str whole; // From input_whole(). If it is empty, the input is read from where it stands.
  uint64_t offset, end; // Of the records in the file. The end may be STREAM_ENDLESS.
  bool is_big_endian;

  uint64_t released_offset;
  bool is_cut_short;
  bool is_record_lasting; // The last record lies in `whole`.
  uint64_t position;      // Of the last record read from the file.
  uint64_t payload_size;  // Bytes after that record which its size does not count.
  // All compressed records continue one zstd stream, and a record may straddle them.
  ZSTD_DStream *decompressor;
  ZSTD_inBuffer packed;
  bool has_more_unpacked;
  VEC(char) unpacked;
  size_t unpacked_next;
  uint64_t unpacked_total;
  BombWatch watch;
} RecordStream;

typedef enum { STREAM_RECORD, STREAM_ENDED, STREAM_DAMAGED } StreamStep;

// The record holds until the next call, unless it is lasting.
StreamStep record_stream_next(RecordStream *stream, Record *record, Error *error);

void record_stream_free(RecordStream *stream);
