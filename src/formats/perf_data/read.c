#include "formats/perf_data/read.h"

#include "formats/perf_data/describe.h"
#include "formats/perf_data/header.h"
#include "formats/perf_data/kernel/order.h"
#include "formats/perf_data/kernel/replay.h"

#include <glib.h>
#include <sys/stat.h>

// `perf record --threads` writes a file for each of its threads. They are read in turns.
enum { RECORDS_A_TURN = 256 };

typedef struct {
  RecordStream stream;
  uint64_t time_ns; // How far it has come.
  bool has_ended;
} RecordFile;

typedef struct {
  Recording recording;
  VEC(RecordFile) files; // The first is the file with the header, which is not ours to close.
  Order order;
  Replay *replay;
  bool has_hardware_trace;
  Error *error;
} Reader;

static bool fail_at(Reader *reader, uint32_t file, uint64_t offset, const Error *cause) {
  return input_fail_at(reader->files.items[file].stream.input, offset, reader->error, "%s",
                       cause->message);
}

static bool receive(void *context, const TimedRecord *timed) {
  Reader *reader = context;
  Error cause;
  return replay_record(reader->replay, &timed->record, &cause) ||
         fail_at(reader, timed->file, timed->offset, &cause);
}

static void follow_architecture(Reader *reader) {
  if (reader->recording.architecture.size)
    replay_set_architecture(reader->replay, reader->recording.architecture.data);
}

// Where only samples have times, holding them back would let later mappings overtake them.
static uint64_t time_to_order_by(const Counters *counters, const Record *record) {
  const Counter *counter = perf_counters_of_record(counters, record);
  if (!counter || !(counter->attribute.flags & ATTRIBUTE_SAMPLE_ID_ALL))
    return 0;
  return record_origin(record, &counter->attribute).time_ns;
}

static bool take_record(Reader *reader, RecordFile *file, const Record *record) {
  TimedRecord timed = {.file = file - reader->files.items,
                       .offset = file->stream.position,
                       .record = *record,
                       .is_lasting = file->stream.is_record_lasting};
  if (record->type < RECORD_ATTRIBUTE) {
    timed.time_ns = time_to_order_by(&reader->recording.counters, record);
    file->time_ns = MAX(file->time_ns, timed.time_ns);
    return order_add(&reader->order, &timed);
  }
  if (record->type == RECORD_END_OF_ROUND)
    return reader->recording.is_split || order_end_round(&reader->order);
  reader->has_hardware_trace |= record->type == RECORD_HARDWARE_TRACE;
  Error cause;
  if (!recording_read_record(&reader->recording, record, &cause))
    return fail_at(reader, timed.file, timed.offset, &cause);
  follow_architecture(reader);
  return true;
}

// Returns null when all have ended.
static RecordFile *find_laggard(Reader *reader) {
  RecordFile *laggard = NULL;
  VEC_EACH (file, &reader->files)
    if (!file->has_ended && (!laggard || file->time_ns < laggard->time_ns))
      laggard = file;
  return laggard;
}

static bool read_records(Reader *reader) {
  for (RecordFile *file; (file = find_laggard(reader));)
    for (int i = 0; i < RECORDS_A_TURN && !file->has_ended; i++) {
      Record record;
      StreamStep step = record_stream_next(&file->stream, &record, reader->error);
      file->has_ended = step == STREAM_ENDED;
      if (step == STREAM_DAMAGED || (step == STREAM_RECORD && !take_record(reader, file, &record)))
        return false;
    }
  return order_release_all(&reader->order);
}

static bool open_other_files(Reader *reader, const Input *input) {
  bool is_big_endian = reader->files.items[0].stream.is_big_endian;
  for (unsigned number = 0; input_path(input); number++) {
    Str path = str_format(&reader->recording.arena, "%s.%u", input_path(input), number);
    struct stat status;
    if (stat(path.data, &status) != 0 || !S_ISREG(status.st_mode))
      break;
    RecordFile file = {.stream = {input_open(path.data, NULL, reader->error), .end = STREAM_ENDLESS,
                                  .is_big_endian = is_big_endian}};
    if (!file.stream.input)
      return false;
    VEC_PUSH(&reader->files, file);
  }
  return reader->files.count > 1 ||
         error_set(reader->error,
                   "%s: this is only the header of a recording made with --threads; give the "
                   "folder that holds it with data.0 and the rest",
                   input_name(input));
}

// A recording that was killed has no features to say so, but its name and neighbours do.
static bool is_split(const Reader *reader, const Input *input) {
  if (!input_path(input) || !reader->files.items[0].stream.is_cut_short)
    return reader->recording.is_split;
  g_autofree char *name = g_path_get_basename(input_path(input));
  g_autofree char *first = g_strconcat(input_path(input), ".0", NULL);
  return reader->recording.is_split ||
         (g_str_equal(name, "data") && g_file_test(first, G_FILE_TEST_IS_REGULAR));
}

static bool check_files(Reader *reader, Input *input, Profile *profile) {
  bool is_cut_short = false;
  VEC_EACH (file, &reader->files) {
    if (!input_check(file->stream.input, reader->error))
      return false;
    is_cut_short |= file->stream.is_cut_short;
  }
  if (is_cut_short && !reader->recording.counters.all.count)
    return input_fail_at(input, input_offset(input), reader->error,
                         "the file ends before it has said which events it holds");
  if (is_cut_short) {
    input_note_cut_short(input);
    VEC_EACH (part, &profile->parts)
      part->flags |= PART_IS_CUT_SHORT;
  }
  return true;
}

static bool read_all(Reader *reader, Input *input, Profile *profile) {
  Recording *recording = &reader->recording;
  VEC_RESIZE(&reader->files, 1);
  if (!perf_data_header_read(input, recording, &reader->files.items[0].stream, reader->error))
    return false;
  follow_architecture(reader);
  recording->is_split = is_split(reader, input);
  if ((recording->is_split && !open_other_files(reader, input)) || !read_records(reader) ||
      !check_files(reader, input, profile))
    return false;
  if (recording->holds_only_totals)
    return error_set(reader->error,
                     "%s: it holds only the totals of `perf stat record`; take samples with "
                     "`perf record`",
                     input_name(input));
  if (reader->has_hardware_trace)
    profile_warn(profile, "a hardware trace (Intel PT, Arm SPE or the like) was skipped; "
                          "`perf inject --itrace` turns it into samples");
  if (!replay_finish(reader->replay, reader->error))
    return error_prefix(reader->error, "%s: ", input_name(input));
  if (!profile->stack_costs.count && !input_is_cut_short(input))
    profile_warn(profile, "the recording holds no samples; the program may have ended before the "
                          "first, or the event never happened");
  perf_data_describe(recording, profile);
  return true;
}

bool perf_data_read(Input *input, Profile *profile, Error *error) {
  Symbolizer *symbolizer = symbolizer_new(profile, input_options(input)->executable);
  Reader reader = {.recording.symbolizer = symbolizer,
                   .order = {.receive = receive, .context = &reader},
                   .error = error};
  reader.replay = replay_new(profile, &reader.recording.counters, symbolizer);
  bool is_read = read_all(&reader, input, profile);
  VEC_EACH (file, &reader.files) {
    if (file != reader.files.items)
      input_close(file->stream.input);
    record_stream_free(&file->stream);
  }
  VEC_FREE(&reader.files);
  order_free(&reader.order);
  replay_free(reader.replay);
  recording_free(&reader.recording);
  symbolizer_free(symbolizer);
  return is_read;
}
