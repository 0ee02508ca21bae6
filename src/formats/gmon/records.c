#include "formats/gmon/records.h"

#include "base/memory.h"
#include "base/time_units.h"
#include "symbols/cursor.h"

#include <glib.h>
#include <inttypes.h>
#include <sys/gmon_out.h>

enum { HEADER_SIZE = sizeof(struct gmon_hdr), COUNT_SIZE = 4, BIN_SIZE = 2, DIMENSION_SIZE = 15 };
enum { BINS_AT_ONCE = 32 * 1024 };

// Bins start at even addresses.
enum { ADDRESS_STEP = 2 };

typedef struct {
  Input *input;
  size_t word_size;
  GmonRecords *records;
  uint64_t record_offset;
  bool is_cut_short;
  Error *error;
} Reader;

typedef struct {
  uint64_t low, high;
  uint32_t bin_count, rate_hz;
} Histogram;

// The version that follows is a small number, unlike what would follow in text.
bool gmon_recognize(Str head) {
  return str_starts_with(head, STR(GMON_MAGIC)) &&
         memchr(head.data, 0, MIN(head.size, HEADER_SIZE));
}

size_t gmon_word_size(Str head) {
  for (size_t size = sizeof(uint32_t); size <= sizeof(uint64_t); size *= 2) {
    size_t at = HEADER_SIZE + 1 + 2 * (size + COUNT_SIZE);
    if (head.size > at && head.data[HEADER_SIZE] == GMON_TAG_TIME_HIST &&
        str_starts_with((Str){head.data + at, head.size - at}, STR("seconds")))
      return size;
  }
  return 0;
}

static Cursor take(Reader *reader, size_t size) {
  Str bytes = input_take(reader->input, size);
  reader->is_cut_short |= bytes.size < size;
  return cursor_over(bytes.data, bytes.size);
}

static bool add(Reader *reader, GmonCounts *counts, uint64_t from, uint64_t to, uint64_t value) {
  if (__builtin_add_overflow(reader->records->sum, value, &reader->records->sum))
    return input_fail_at(reader->input, reader->record_offset, reader->error,
                         "the counts overflow 64 bits");
  uint32_t *id = map_slot(&counts->by_key, (MapKey){from, to});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&counts->all, (GmonCount){from, to, 0});
  counts->all.items[*id].value += (int64_t)value;
  return true;
}

// The file does not say where bins start. This is gprof's reckoning, so that figures agree.
static uint64_t bin_start(const Histogram *histogram, uint64_t bin) {
  unsigned __int128 steps = (histogram->high - histogram->low) / ADDRESS_STEP;
  return (histogram->low / ADDRESS_STEP + (uint64_t)(steps * bin / histogram->bin_count)) *
         ADDRESS_STEP;
}

static bool read_bins(Reader *reader, const Histogram *histogram) {
  bool is_time = !reader->records->dimension[0];
  for (uint64_t bin = 0; bin < histogram->bin_count && !reader->is_cut_short;) {
    Cursor bins = take(reader, MIN(histogram->bin_count - bin, BINS_AT_ONCE) * BIN_SIZE);
    for (; cursor_left(&bins) >= BIN_SIZE; bin++) {
      uint64_t ticks = cursor_unsigned(&bins, BIN_SIZE);
      if (ticks && !add(reader, &reader->records->bins, bin_start(histogram, bin),
                        bin_start(histogram, bin + 1),
                        is_time ? ticks * NS_PER_S / histogram->rate_hz : ticks))
        return false;
    }
  }
  return true;
}

static bool read_histogram(Reader *reader) {
  GmonRecords *records = reader->records;
  Cursor fields = take(reader, 2 * (reader->word_size + COUNT_SIZE) + DIMENSION_SIZE + 1);
  if (reader->is_cut_short)
    return true;
  Histogram histogram;
  histogram.low = cursor_unsigned(&fields, reader->word_size);
  histogram.high = cursor_unsigned(&fields, reader->word_size);
  histogram.bin_count = (uint32_t)cursor_unsigned(&fields, COUNT_SIZE);
  histogram.rate_hz = (uint32_t)cursor_unsigned(&fields, COUNT_SIZE);
  char dimension[DIMENSION_SIZE + 1] = "";
  memcpy(dimension, fields.at, DIMENSION_SIZE);
  if (!strcmp(dimension, "seconds"))
    dimension[0] = '\0';

  const char *fault = NULL;
  if (histogram.high < histogram.low)
    fault = "a histogram ends before it starts";
  else if (!histogram.rate_hz && !dimension[0])
    fault = "a histogram has a sampling rate of 0";
  else if (records->histogram_count && strcmp(dimension, records->dimension) != 0)
    fault = "the histograms count different things";
  if (fault)
    return input_fail_at(reader->input, reader->record_offset, reader->error, "%s", fault);
  memcpy(records->dimension, dimension, sizeof dimension);
  records->low = records->histogram_count++ ? MIN(records->low, histogram.low) : histogram.low;
  records->high = MAX(records->high, histogram.high);
  records->rate_hz = histogram.rate_hz;
  return read_bins(reader, &histogram);
}

static bool read_arc(Reader *reader) {
  Cursor fields = take(reader, 2 * reader->word_size + COUNT_SIZE);
  uint64_t from = cursor_unsigned(&fields, reader->word_size);
  uint64_t to = cursor_unsigned(&fields, reader->word_size);
  uint64_t count = cursor_unsigned(&fields, COUNT_SIZE);
  return !count || add(reader, &reader->records->arcs, from, to, count);
}

static bool read_blocks(Reader *reader) {
  Cursor fields = take(reader, COUNT_SIZE);
  for (uint64_t left = cursor_unsigned(&fields, COUNT_SIZE); left && !reader->is_cut_short;
       left--) {
    fields = take(reader, 2 * reader->word_size);
    uint64_t address = cursor_unsigned(&fields, reader->word_size);
    uint64_t count = cursor_unsigned(&fields, reader->word_size);
    if (count && !add(reader, &reader->records->blocks, address, 0, count))
      return false;
  }
  return true;
}

bool gmon_read_header(Input *input, Error *error) {
  const size_t version_offset = offsetof(struct gmon_hdr, version);
  Str bytes = input_take(input, HEADER_SIZE);
  Cursor header = cursor_over(bytes.data, bytes.size);
  cursor_take(&header, version_offset);
  uint32_t version = (uint32_t)cursor_unsigned(&header, sizeof version);
  if (bytes.size < HEADER_SIZE)
    input_note_cut_short(input);
  if (version <= GMON_VERSION)
    return true;
  if (version == GMON_SHOBJ_VERSION)
    return error_set(error, "%s: this is a library's profile, made with LD_PROFILE; sprof reads it",
                     input_name(input));
  if (__builtin_bswap32(version) == GMON_VERSION)
    return error_set(error, "%s: it is of a big-endian program, and quern cannot read those",
                     input_name(input));
  return input_fail_at(input, version_offset, error, "version %" PRIu32 " of gmon.out is unknown",
                       version);
}

bool gmon_read_records(Input *input, size_t word_size, GmonRecords *records, Error *error) {
  static bool (*const READERS[])(Reader *) = {[GMON_TAG_TIME_HIST] = read_histogram,
                                              [GMON_TAG_CG_ARC] = read_arc,
                                              [GMON_TAG_BB_COUNT] = read_blocks};
  Reader reader = {input, word_size, records, .error = error};
  while (input_peek(input, 1).size) {
    reader.record_offset = input_offset(input);
    uint8_t tag = (uint8_t)input_take(input, 1).data[0];
    if (tag >= COUNT_OF(READERS))
      return input_fail_at(input, reader.record_offset, error, "a record has the unknown tag %u",
                           tag);
    if (!READERS[tag](&reader))
      return false;
  }
  if (reader.is_cut_short)
    input_note_cut_short(input);
  return true;
}

void gmon_records_free(GmonRecords *records) {
  GmonCounts *all[] = {&records->bins, &records->arcs, &records->blocks};
  for (size_t i = 0; i < COUNT_OF(all); i++) {
    VEC_FREE(&all[i]->all);
    map_free(&all[i]->by_key);
  }
}
