#include "formats/pprof/frames.h"

#include "base/memory.h"
#include "formats/pprof/dropping.h"
#include "formats/pprof/mappings.h"
#include "symbols/foreign_names.h"

#include <inttypes.h>

typedef struct {
  Str name, file;
  uint32_t line;
  bool is_known, is_dropped;
} Callee;

typedef enum { KEPT, KEPT_IN_PART, DROPPED } Fate;

typedef struct {
  LocationId as_leaf, as_caller;
  Fate fate; // Unless it is KEPT, the stack ends here.
} Frame;

struct PprofFrames {
  PprofTables *tables;
  StackRows *rows;
  PprofMappings *mappings;
  Dropping dropping;
  Callee *functions; // These two are by row of the file's table.
  Frame *frames;
  VEC(Str) lines;
  Arena arena;
};

PprofFrames *pprof_frames_new(PprofTables *tables, Profile *profile, StackRows *rows) {
  PprofFrames *frames = memory_new(1, sizeof *frames);
  frames->tables = tables;
  frames->rows = rows;
  frames->mappings = pprof_mappings_new(tables, profile, rows);
  frames->dropping =
      dropping_new(profile, pprof_string(tables, tables->numbers[PPROF_DROP_FRAMES], tables->bytes),
                   pprof_string(tables, tables->numbers[PPROF_KEEP_FRAMES], tables->bytes));
  frames->functions = arena_new(&frames->arena, tables->functions.messages.count, sizeof(Callee));
  frames->frames = arena_new(&frames->arena, tables->locations.messages.count, sizeof(Frame));
  return frames;
}

void pprof_frames_free(PprofFrames *frames) {
  if (!frames)
    return;
  pprof_mappings_free(frames->mappings);
  dropping_free(&frames->dropping);
  VEC_FREE(&frames->lines);
  arena_free(&frames->arena);
  free(frames);
}

// Some writers say -1 for no line.
static uint32_t line_number(uint64_t number) {
  return number <= INT32_MAX ? (uint32_t)number : 0;
}

// A symbol tells overloads apart, but some writers put a poorer name in its place.
static Str choose_name(Str name, Str symbol) {
  if (!name.size || !symbol.size || str_equal(name, symbol))
    return name.size ? name : symbol;
  AUTO_ARENA Arena scratch = {0};
  return str_equal(foreign_names(&scratch, symbol).name, name) ? symbol : name;
}

static Callee read_function(PprofFrames *frames, Str message) {
  PprofTables *tables = frames->tables;
  uint64_t numbers[FUNCTION_FIELDS];
  wire_numbers(message, numbers, FUNCTION_FIELDS);
  Str name = pprof_string(tables, numbers[FUNCTION_NAME], message);
  Callee function = {.name =
                         choose_name(name, pprof_string(tables, numbers[FUNCTION_SYMBOL], message)),
                     .file = pprof_string(tables, numbers[FUNCTION_FILE], message),
                     .line = line_number(numbers[FUNCTION_LINE]),
                     .is_known = true,
                     .is_dropped = dropping_matches(&frames->dropping, name)};
  if (!function.name.size && numbers[FUNCTION_NAME] >= tables->strings.count)
    function.name = str_format(&frames->arena, "[function %" PRIu64 "]", numbers[PPROF_ID]);
  return function;
}

static Callee find_function(PprofFrames *frames, uint64_t id, Str line) {
  PprofTables *tables = frames->tables;
  uint32_t row = id ? pprof_find(tables, &tables->functions, id, line) : MAP_ABSENT;
  if (row == MAP_ABSENT)
    return (Callee){0};
  if (!frames->functions[row].is_known)
    frames->functions[row] = read_function(frames, tables->functions.messages.items[row]);
  return frames->functions[row];
}

// The last line is the function's own, and each before it is inlined into the next.
static LocationId read_lines(PprofFrames *frames, Str message, NamedFrame named, Fate *fate) {
  frames->lines.count = 0;
  for (Field field; wire_find(&message, LOCATION_LINE, &field);) {
    VEC_PUSH(&frames->lines, field.bytes);
    Error cause;
    if (!stack_rows_check_depth(frames->lines.count, &cause)) {
      pprof_fail(frames->tables, field.bytes.data, "%s", cause.message);
      return LOCATION_UNKNOWN;
    }
  }
  LocationId location = LOCATION_UNKNOWN;
  for (size_t i = frames->lines.count; i--; named.is_inlined = true) {
    uint64_t numbers[LINE_FIELDS];
    wire_numbers(frames->lines.items[i], numbers, LINE_FIELDS);
    Callee function = find_function(frames, numbers[LINE_FUNCTION], frames->lines.items[i]);
    if (frames->lines.count == 1 && !function.name.size && !function.file.size)
      break;
    if (function.is_dropped && *fate == KEPT)
      *fate = named.is_inlined ? KEPT_IN_PART : DROPPED;
    if (*fate == KEPT_IN_PART)
      break;
    named.name = function.name;
    named.file = named.defined_file = function.file;
    named.defined_line = function.line;
    named.line = line_number(numbers[LINE_NUMBER]);
    location = stack_rows_locate(frames->rows, location, &named);
  }
  return location;
}

static void read_location(PprofFrames *frames, Str message, bool is_leaf, Frame *frame) {
  uint64_t numbers[LOCATION_FIELDS];
  wire_numbers(message, numbers, LOCATION_FIELDS);
  uint64_t mapping = numbers[LOCATION_MAPPING], address = numbers[LOCATION_ADDRESS];
  NamedFrame place = pprof_mappings_place(frames->mappings, mapping, address);
  LocationId location = read_lines(frames, message, place, &frame->fate);
  if (location)
    frame->as_leaf = frame->as_caller = location;
  else
    *(is_leaf ? &frame->as_leaf : &frame->as_caller) =
        pprof_mappings_locate(frames->mappings, mapping, address, is_leaf);
}

static Frame find_frame(PprofFrames *frames, uint64_t id, bool is_leaf, Str sample) {
  PprofTables *tables = frames->tables;
  uint32_t row = pprof_find(tables, &tables->locations, id, sample);
  if (row == MAP_ABSENT) {
    AUTO_ARENA Arena scratch = {0};
    NamedFrame lost = {.name = str_format(&scratch, "[location %" PRIu64 "]", id)};
    LocationId location = stack_rows_locate(frames->rows, LOCATION_UNKNOWN, &lost);
    return (Frame){location, location, KEPT};
  }
  Frame *frame = &frames->frames[row];
  if (!(is_leaf ? frame->as_leaf : frame->as_caller))
    read_location(frames, tables->locations.messages.items[row], is_leaf, frame);
  return *frame;
}

// As in pprof, nothing is dropped before the first frame that is kept whole.
bool pprof_frames_place(PprofFrames *frames, const Varints *ids, Str sample, StackPlace *place) {
  bool has_kept = false;
  for (size_t i = ids->count; i-- && !frames->tables->has_failed;) {
    Frame frame = find_frame(frames, ids->items[i], i == 0, sample);
    if (has_kept && frame.fate == DROPPED)
      break;
    Error cause;
    if (!stack_rows_enter(frames->rows, place, i ? frame.as_caller : frame.as_leaf, &cause))
      return pprof_fail(frames->tables, sample.data, "%s", cause.message);
    if (has_kept && frame.fate == KEPT_IN_PART)
      break;
    has_kept |= frame.fate == KEPT;
  }
  return !frames->tables->has_failed;
}

void pprof_frames_finish(PprofFrames *frames) {
  pprof_mappings_finish(frames->mappings);
}
