#include "formats/massif/read.h"

#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/massif/label.h"
#include "formats/massif/tree.h"
#include "formats/scaled.h"

#include <glib.h>
#include <string.h>

enum { MOST_MOMENTS = 2000 }; // Twice what Massif itself writes at most.

typedef struct {
  const char *name;
  HeapClock clock;
  int decimals;
} TimeUnit;

static const TimeUnit TIME_UNITS[] = {
    {"s", HEAP_CLOCK_NS, 9},  {"ms", HEAP_CLOCK_NS, 6},          {"us", HEAP_CLOCK_NS, 3},
    {"ns", HEAP_CLOCK_NS, 0}, {"i", HEAP_CLOCK_INSTRUCTIONS, 0}, {"B", HEAP_CLOCK_BYTES, 0},
};
static const TimeUnit *const HEAPTRACK_UNIT = &TIME_UNITS[0];

// A snapshot's lines, in their order.
typedef enum { SNAPSHOT, TIME, HEAP, HEAP_EXTRA, STACKS, TREE, FIELD_COUNT } Field;

static const char *const FIELD_KEYS[FIELD_COUNT] = {
    "snapshot=", "time=", "mem_heap_B=", "mem_heap_extra_B=", "mem_stacks_B=", "heap_tree=",
};

typedef struct {
  Input *input;
  Profile *profile;
  HeapFrames frames;
  MassifTrees *trees;
  GString *description, *command;
  const TimeUnit *unit;
  bool is_in_header, has_header;
  Field next_field;
  KeptMoment snapshot, peak;
  HeapHistory history;
  bool is_kept;   // Whether the history has `snapshot`, which then is whole.
  bool is_marked; // Whether Massif marked `peak`.
  bool ends_in_comment;
} Reader;

static bool has_key(Str line, const char *key, Str *value) {
  if (!str_take_prefix(&line, str_from(key)))
    return false;
  *value = str_trim(line);
  return true;
}

bool massif_recognize(Str head) {
  bool has_begun = false;
  for (Str line, value; str_next_line(&head, &line);) {
    line = str_trim(line);
    if (has_key(line, "time_unit:", &value))
      return true;
    has_begun |= has_key(line, "desc:", &value) || has_key(line, "cmd:", &value);
    if (has_key(line, FIELD_KEYS[SNAPSHOT], &value))
      return true;
    if (has_key(line, "events:", &value) || (!has_begun && line.size && line.data[0] != '#'))
      return false;
  }
  return false;
}

static void append(GString *text, char separator, Str more) {
  if (text->len >= INPUT_LINE_LIMIT)
    return;
  if (text->len)
    g_string_append_c(text, separator);
  g_string_append_len(text, more.data, (gssize)more.size);
}

static bool read_time_unit(Reader *reader, Str name, Error *error) {
  const TimeUnit *unit = TIME_UNITS;
  while (unit < TIME_UNITS + COUNT_OF(TIME_UNITS) && !str_equal(name, str_from(unit->name)))
    unit++;
  if (unit == TIME_UNITS + COUNT_OF(TIME_UNITS))
    return error_set(error, "the time unit is none of i, B, s, ms, us and ns");
  if (reader->history.offered && unit != reader->unit)
    return error_set(error, "a time unit that follows the snapshots must be s");
  reader->unit = unit;
  reader->is_in_header = false;
  reader->has_header = true;
  return true;
}

// heaptrack_print writes the header after some or all of the snapshots.
static bool begins_header(const Reader *reader, Str line) {
  Str value;
  return !reader->has_header && reader->next_field == SNAPSHOT &&
         (has_key(line, "desc:", &value) || has_key(line, "cmd:", &value) ||
          has_key(line, "time_unit:", &value));
}

static bool read_header(Reader *reader, Str line, Error *error) {
  Str value;
  reader->is_in_header = true;
  if (has_key(line, "time_unit:", &value))
    return read_time_unit(reader, value, error);
  if (has_key(line, FIELD_KEYS[SNAPSHOT], &value))
    return error_set(error, "the header lacks its 'time_unit:' line");
  if (has_key(line, "desc:", &value)) {
    if (!str_equal(value, STR("(none)")))
      append(reader->description, '\n', value);
  } else { // An argument may hold line breaks.
    append(reader->command, ' ', has_key(line, "cmd:", &value) ? value : line);
  }
  return true;
}

static bool is_better_peak(const Reader *reader) {
  const Moment *new = &reader->snapshot.moment, *old = &reader->peak.moment;
  bool is_marked = new->flags &MOMENT_IS_PEAK;
  if (!reader->peak.order || is_marked != reader->is_marked)
    return is_marked || !reader->peak.order;
  if (new->live_bytes != old->live_bytes)
    return new->live_bytes > old->live_bytes;
  if (new->live_bytes && (new->flags ^ old->flags) & MOMENT_IS_DETAILED)
    return new->flags &MOMENT_IS_DETAILED;
  return new->stack_bytes > old->stack_bytes;
}

static Holdings copy_holdings(const Holdings *holdings) {
  Holdings copy = {0};
  VEC_EACH (holding, holdings)
    VEC_PUSH(&copy, *holding);
  return copy;
}

static void keep_snapshot(Reader *reader) {
  heap_history_add(&reader->history, reader->snapshot.moment,
                   copy_holdings(&reader->snapshot.holdings));
  reader->is_kept = true;
}

// The "snapshots" of --xtree-memory are of one moment, and only the first is of live bytes.
static bool is_other_measure(const Reader *reader) {
  return reader->history.offered && g_str_has_prefix(reader->description->str, "xtree.");
}

static void end_snapshot(Reader *reader) {
  KeptMoment *snapshot = &reader->snapshot;
  reader->next_field = SNAPSHOT;
  if (is_other_measure(reader))
    return;
  bool is_due = heap_history_offer(&reader->history), is_peak = is_better_peak(reader);
  reader->is_marked |= (snapshot->moment.flags & MOMENT_IS_PEAK) != 0;
  snapshot->moment.flags &= ~(uint32_t)MOMENT_IS_PEAK;
  if (is_peak) {
    VEC_FREE(&reader->peak.holdings);
    reader->peak =
        (KeptMoment){snapshot->moment, copy_holdings(&snapshot->holdings), reader->history.offered};
  }
  reader->is_kept = false;
  if (is_due)
    keep_snapshot(reader);
}

static bool read_tree_kind(Reader *reader, Str kind, Error *error) {
  Moment *moment = &reader->snapshot.moment;
  if (str_equal(kind, STR("empty"))) {
    end_snapshot(reader);
    return true;
  }
  bool is_peak = str_equal(kind, STR("peak"));
  if (!is_peak && !str_equal(kind, STR("detailed")))
    return error_set(error, "heap_tree is none of empty, detailed and peak");
  moment->flags = MOMENT_IS_DETAILED | (is_peak ? MOMENT_IS_PEAK : 0);
  massif_trees_begin(reader->trees, moment->live_bytes, &reader->snapshot.holdings);
  return true;
}

static bool read_field(Reader *reader, Str line, Error *error) {
  Moment *moment = &reader->snapshot.moment;
  Field field = reader->next_field;
  Str text;
  if (!has_key(line, FIELD_KEYS[field], &text))
    return error_set(error, "expected a line that begins with '%s'", FIELD_KEYS[field]);
  if (field == TREE)
    return read_tree_kind(reader, text, error);
  int64_t value;
  if (!scaled_parse(text, field == TIME ? reader->unit->decimals : 0, &value) || value < 0)
    return error_set(error, "what follows '%s' is not a number of up to 63 bits",
                     FIELD_KEYS[field]);
  if (field == TIME) { // Milliseconds are of a clock that can be set back.
    moment->time = MAX(value, moment->time);
  } else if (field == HEAP) {
    *moment = (Moment){.time = moment->time, .live_bytes = value, .clock = reader->unit->clock};
    reader->snapshot.holdings.count = 0;
  } else if (field != SNAPSHOT) {
    if (value > INT64_MAX - moment->live_bytes - moment->overhead_bytes)
      return error_set(error, "the snapshot's total size overflows 64 bits");
    *(field == STACKS ? &moment->stack_bytes : &moment->overhead_bytes) = value;
  }
  reader->next_field++;
  return true;
}

static bool read_node(Reader *reader, Str line, Error *error) {
  if (!massif_trees_read_node(reader->trees, line, error))
    return false;
  if (!massif_trees_are_open(reader->trees))
    end_snapshot(reader);
  return true;
}

// Only a whole node, heap_tree or time_unit can be a file's last line; a number may have lost
// digits.
static bool is_cut(const Reader *reader, Str line) {
  if (!input_line_is_unfinished(reader->input))
    return false;
  if (massif_trees_are_open(reader->trees))
    return !massif_label_is_whole(line);
  return !str_equal(line, STR("heap_tree=empty")) && !str_equal(line, STR("heap_tree=peak")) &&
         !str_equal(line, STR("time_unit: s"));
}

static bool read_line(Reader *reader, Str raw, Error *error) {
  Str line = str_trim(raw);
  if (!line.size)
    return true;
  reader->ends_in_comment = line.data[0] == '#';
  if (is_cut(reader, line) && !reader->ends_in_comment)
    input_note_cut_short(reader->input);
  else if (reader->ends_in_comment)
    reader->ends_in_comment = str_starts_with(STR("#-----------"), line);
  else if (reader->is_in_header || begins_header(reader, line))
    return read_header(reader, line, error);
  else if (massif_trees_are_open(reader->trees))
    return read_node(reader, (Str){raw.data, (size_t)(line.data + line.size - raw.data)}, error);
  else
    return read_field(reader, line, error);
  return true;
}

static bool end_input(Reader *reader, Error *error) {
  if (reader->next_field != SNAPSHOT || reader->ends_in_comment || !reader->history.offered ||
      !reader->has_header)
    input_note_cut_short(reader->input);
  if (!massif_trees_close(reader->trees, error))
    return false;
  if (reader->next_field > STACKS)
    end_snapshot(reader);
  if (reader->history.offered && !reader->is_kept && reader->next_field == SNAPSHOT)
    keep_snapshot(reader);
  if (massif_trees_overflowed(reader->trees))
    profile_warn(reader->profile, "%s: some nodes hold more than their parent, and were cut down",
                 input_name(reader->input));
  return true;
}

static bool add_peak_costs(Reader *reader, ThreadId thread, Error *error) {
  StackRows *rows = reader->frames.rows;
  EventId event;
  if (!stack_rows_event(rows, STR("peak_bytes"), STR("bytes"), &event, error))
    return false;
  int64_t unplaced = reader->peak.moment.live_bytes;
  VEC_EACH (holding, &reader->peak.holdings) {
    StackPlace place = {holding->stack, holding->location, 0};
    if (!stack_rows_add(rows, stack_rows_cost(rows, thread, place), event, holding->bytes, error))
      return false;
    unplaced -= holding->bytes;
  }
  return !unplaced || stack_rows_add(rows, stack_rows_cost(rows, thread, (StackPlace){0}), event,
                                     unplaced, error);
}

static bool read_all(Reader *reader, Error *error) {
  Profile *profile = reader->profile;
  ThreadId thread = stack_rows_only_thread(reader->frames.rows);
  for (Str line; input_next_line(reader->input, &line);)
    if (!read_line(reader, line, error))
      return false;
  if (!end_input(reader, error) || !add_peak_costs(reader, thread, error))
    return false;
  stack_rows_finish(reader->frames.rows);
  if (reader->peak.order)
    heap_history_store(&reader->history, reader->peak, true, profile);
  profile->creator = profile_intern(profile, STR("Massif"));
  profile->events.items->description = profile_intern(profile, STR("Live at the heap's peak"));
  Part *part = profile->parts.items;
  part->command = profile_intern(profile, (Str){reader->command->str, reader->command->len});
  part->description =
      profile_intern(profile, (Str){reader->description->str, reader->description->len});
  part->flags |= input_is_cut_short(reader->input) ? PART_IS_CUT_SHORT : 0;
  return true;
}

bool massif_read(Input *input, Profile *profile, Error *error) {
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  g_autoptr(GString) description = g_string_new(NULL);
  g_autoptr(GString) command = g_string_new(NULL);
  Reader reader = {input,
                   profile,
                   .frames = {profile, .rows = rows},
                   .description = description,
                   .command = command,
                   .unit = HEAPTRACK_UNIT,
                   .history = {.most = MOST_MOMENTS}};
  reader.trees = massif_trees_new(&reader.frames);
  bool is_read = read_all(&reader, error) || input_fail(input, error, "%s", error->message);
  massif_trees_free(reader.trees);
  heap_frames_free(&reader.frames);
  heap_history_free(&reader.history);
  VEC_FREE(&reader.snapshot.holdings);
  VEC_FREE(&reader.peak.holdings);
  return is_read;
}
