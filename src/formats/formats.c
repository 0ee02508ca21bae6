#include "formats/formats.h"

#include "base/memory.h"
#include "formats/cachegrind/write.h"
#include "formats/callgrind/read.h"
#include "formats/callgrind/write.h"
#include "formats/chrome/read.h"
#include "formats/chrome/write.h"
#include "formats/csv/write.h"
#include "formats/dot/write.h"
#include "formats/folded/read.h"
#include "formats/folded/write.h"
#include "formats/gmon/read.h"
#include "formats/heaptrack/read.h"
#include "formats/input.h"
#include "formats/lookalikes.h"
#include "formats/massif/read.h"
#include "formats/oprofile/read.h"
#include "formats/output.h"
#include "formats/perf_data/read.h"
#include "formats/perf_script/read.h"
#include "formats/pprof/read.h"
#include "formats/pprof/write.h"
#include "formats/qml/read.h"
#include "formats/quern/read.h"
#include "formats/quern/write.h"
#include "formats/sleepy/read.h"
#include "formats/svg/write.h"
#include "model/validate.h"

#include <elf.h>
#include <string.h>

enum { HEAD_SIZE = 128 * 1024 };

enum {
  LISTS_ALL = CONTENT_SMALL_FUNCTIONS,
  REAL_NUMBERS = CONTENT_FRACTIONS | CONTENT_NEGATIVES,
  GRAPH = CONTENT_CALLS | CONTENT_CALL_COUNTS,
  PATHS = CONTENT_CALLS | CONTENT_STACKS | CONTENT_INLINES,
  CACHEGRIND_HOLDS = LISTS_ALL | CONTENT_EVENTS | CONTENT_LINES | CONTENT_NEGATIVES,
  CALLGRIND_HOLDS = LISTS_ALL | GRAPH | CONTENT_EVENTS | CONTENT_LINES | CONTENT_INLINES |
                    CONTENT_THREADS | CONTENT_JUMPS | CONTENT_NEEDS_COUNTS,
  PPROF_HOLDS = LISTS_ALL | PATHS | CONTENT_EVENTS | CONTENT_LINES | CONTENT_THREADS |
                CONTENT_LABELS | CONTENT_NEGATIVES,
  FOLDED_HOLDS = LISTS_ALL | PATHS | CONTENT_FRACTIONS,
  CHROME_HOLDS = LISTS_ALL | PATHS | REAL_NUMBERS | CONTENT_CALL_COUNTS | CONTENT_THREADS |
                 CONTENT_TIMES | CONTENT_TRACKS,
  SVG_HOLDS = LISTS_ALL | PATHS | REAL_NUMBERS,
  DOT_HOLDS = LISTS_ALL | GRAPH | REAL_NUMBERS,
  CSV_HOLDS = LISTS_ALL | REAL_NUMBERS | CONTENT_EVENTS | CONTENT_CALL_COUNTS,
};

const Format FORMATS[] = {
    {"quern", "quern", quern_recognize, quern_read, .write = quern_write, .holds = CONTENT_ALL},
    {"pprof", "pprof", pprof_recognize, pprof_read, .write = pprof_write, .holds_paths = true,
     .holds = PPROF_HOLDS, .cannot_hold = pprof_cannot_hold},
    {"massif", "Massif", massif_recognize, .read = massif_read},
    {"heaptrack", "heaptrack", heaptrack_recognize, .read = heaptrack_read},
    {"perf-data", "perf.data", perf_data_recognize, .read = perf_data_read},
    {"chrome", "Chrome trace", chrome_recognize, chrome_read, .write = chrome_write,
     .holds_paths = true, .holds = CHROME_HOLDS, .cannot_hold = chrome_cannot_hold,
     .remark = chrome_remark},
    {"sleepy", "Very Sleepy", sleepy_recognize, .read = sleepy_read},
    {"qtd", "QML trace", qtd_recognize, .read = qtd_read},
    {"oprofile", "OProfile XML", oprofile_recognize, .read = oprofile_read},
    {"callgrind", "Callgrind", callgrind_recognize, callgrind_read, .write = callgrind_write,
     .holds = CALLGRIND_HOLDS},
    {"cachegrind", "Cachegrind", callgrind_recognize, callgrind_read, .write = cachegrind_write,
     .holds = CACHEGRIND_HOLDS},
    {"perf-script", "perf script text", perf_script_recognize, .read = perf_script_read},
    {"svg", "SVG", .write = svg_write, .holds_paths = true, .holds = SVG_HOLDS,
     .cannot_hold = svg_cannot_hold},
    {"gmon", "gmon.out", gmon_recognize, gmon_read, .finish = gmon_finish},
    {"dot", "DOT", .write = dot_write, .holds = DOT_HOLDS, .cannot_hold = dot_cannot_hold},
    {"csv", "CSV", .write = csv_write, .holds = CSV_HOLDS},
    // Last, since much text could pass for it.
    {"folded", "folded stacks", folded_recognize, folded_read, .write = folded_write,
     .holds_paths = true, .holds = FOLDED_HOLDS, .cannot_hold = losses_of_paths},
};
const size_t FORMAT_COUNT = COUNT_OF(FORMATS);

static Str append_to_list(Arena *arena, Str list, const char *item) {
  return str_format(arena, "%s%s%s", list.data, list.size ? ", " : "", item);
}

static bool fail_unknown(const Input *input, Str head, Error *error) {
  const char *name = input_name(input);
  if (input_is_cut_short(input))
    return error_set(error, "%s: the compressed file is cut short before it shows its format",
                     name);
  if (!head.size)
    return error_set(error,
                     "%s: the file is empty; its profiler may be running still, or was killed "
                     "before it wrote",
                     name);
  if (str_starts_with(head, STR(ELFMAG)))
    return error_set(error,
                     "%s: this is a program, not a profile; record it with 'quern count -- "
                     "PROGRAM', or give it with --exe beside its profile",
                     name);
  AUTO_ARENA Arena arena = {0};
  Str titles = STR("");
  for (size_t i = 0; i < FORMAT_COUNT; i++)
    if (FORMATS[i].read)
      titles = append_to_list(&arena, titles, FORMATS[i].title);
  return error_set(error, "%s: not a profile in a known format; quern reads these: %s", name,
                   titles.data);
}

static const Format *recognize(Str head) {
  for (size_t i = 0; i < FORMAT_COUNT; i++)
    if (FORMATS[i].read && FORMATS[i].recognize(head))
      return &FORMATS[i];
  return NULL;
}

static const Format *find_reader(Input *input, Error *error) {
  Str head = input_peek(input, HEAD_SIZE);
  const Format *format = recognize(head);
  bool is_guess = !format || format->read == folded_read || format->read == perf_script_read;
  const char *advice = is_guess ? lookalike_advice(head) : NULL;
  if (advice)
    error_set(error, "%s: %s", input_name(input), advice);
  else if (!format)
    fail_unknown(input, head, error);
  return advice ? NULL : format;
}

Profile *formats_read_unfinished(Input *input, const Format **format, Error *error) {
  Profile *profile = profile_new();
  *format = *format ? *format : find_reader(input, error);
  bool is_read = *format && (*format)->read(input, profile, error);
  input_verify(input, is_read);
  input_add_warnings(input, profile);
  // A failed input looks cut short to the reader, so its cause overrules the reader's.
  if (input_check(input, error) && is_read &&
      (profile_validate(profile, error) || error_prefix(error, "%s: ", input_name(input))))
    return profile;
  profile_free(profile);
  return NULL;
}

bool formats_finish(const Format *format, Profile *profile, Error *error) {
  return !format->finish || (format->finish(profile, error) && profile_validate(profile, error));
}

Profile *formats_read_input(Input *input, const Format *format, Error *error) {
  Profile *profile = formats_read_unfinished(input, &format, error);
  if (!profile || formats_finish(format, profile, error))
    return profile;
  error_prefix(error, "%s: ", input_name(input));
  profile_free(profile);
  return NULL;
}

Profile *formats_read(const char *path, Error *error) {
  return formats_read_files(&path, 1, NULL, error);
}

const Format *formats_find_writer(const char *name, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Str names = STR("");
  for (const Format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++) {
    if (!format->write)
      continue;
    if (strcmp(format->name, name) == 0)
      return format;
    names = append_to_list(&arena, names, format->name);
  }
  error_set(error, "cannot write the format '%s'; choose one of: %s", name, names.data);
  return NULL;
}

bool formats_write(const Format *format, const Profile *profile, const char *path, Error *error) {
  Output *output = output_open(path, error);
  if (!output)
    return false;
  if (format->write(profile, output_stream(output), error))
    return output_commit(output, error);
  output_abandon(output);
  return false;
}
