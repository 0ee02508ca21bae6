#include "formats/callgrind/write.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "formats/callgrind/export_names.h"
#include "formats/callgrind/export_order.h"
#include "formats/callgrind/notes.h"

#include <inttypes.h>
#include <string.h>

enum { CLASSES_PER_NOTE = 64 };

typedef struct {
  const Profile *profile;
  FILE *stream;
  ExportNames names;
  CallgrindStyle style;
  bool has_classes;
  int64_t *sums; // Scratch, one for each event.

  // What a reader believes at this point of the file.
  bool has_function, has_position;
  ThreadId thread;
  Location place;
  size_t classes_left;
} Writer;

// Zeroes at the end are implied.
static void write_costs(const Writer *writer, const int64_t *costs) {
  size_t count = writer->profile->events.count;
  while (count > 1 && !costs[count - 1])
    count--;
  for (size_t i = 0; i < count; i++)
    fprintf(writer->stream, " %" PRId64, costs[i]);
  putc_unlocked('\n', writer->stream);
}

static void clear_sums(Writer *writer) {
  memset(writer->sums, 0, writer->profile->events.count * sizeof *writer->sums);
}

static void write_total(Writer *writer, const char *key) {
  clear_sums(writer);
  for (size_t row = 0; row < writer->profile->costs.count; row++)
    values_add(writer->sums, profile_cost_values(writer->profile, row),
               writer->profile->events.count);
  fprintf(writer->stream, "%s:", key);
  for (size_t i = 0; i < writer->profile->events.count; i++)
    fprintf(writer->stream, " %" PRId64, writer->sums[i]);
  fputc('\n', writer->stream);
}

static const char *clean(Writer *writer, StringId text) {
  return export_names_clean(&writer->names, profile_string(writer->profile, text)).data;
}

static void write_part(Writer *writer, const Part *part) {
  if (part->process_id)
    fprintf(writer->stream, "pid: %" PRIu32 "\n", part->process_id);
  if (part->command)
    fprintf(writer->stream, "cmd: %s\n", clean(writer, part->command));
  fputs("part: 1\n\n", writer->stream);
  for (const char *rest = profile_string(writer->profile, part->description).data; *rest;) {
    Str line = {rest, strcspn(rest, "\n")};
    rest += line.size + (rest[line.size] == '\n');
    fprintf(writer->stream, "desc: %s%s\n", memchr(line.data, ':', line.size) ? "" : "Note: ",
            export_names_clean(&writer->names, line).data);
  }
}

// Derived events are columns like the others, so that every program shows the same values.
static void write_events(Writer *writer) {
  const Profile *profile = writer->profile;
  for (size_t id = 0; id < profile->events.count; id++) {
    const Event *event = &profile->events.items[id];
    const char *name = writer->names.event_names[id].data;
    if ((!event->description && !event->decimals) || strpbrk(name, ":="))
      continue;
    fprintf(writer->stream, "event: %s : %s", name,
            event->description ? clean(writer, event->description) : name);
    if (event->decimals)
      fprintf(writer->stream, " (times 10^%" PRIu32 ")", event->decimals);
    fputc('\n', writer->stream);
  }
  fputs("events:", writer->stream);
  for (size_t id = 0; id < profile->events.count; id++)
    fprintf(writer->stream, " %s", writer->names.event_names[id].data);
  fputc('\n', writer->stream);
}

static void write_columns(Writer *writer) {
  fprintf(writer->stream, "positions:%s%s\n", writer->style.has_addresses ? " instr" : "",
          writer->style.has_lines ? " line" : "");
  write_events(writer);
  write_total(writer, "summary");
  fputc('\n', writer->stream);
}

static void write_subposition(const Writer *writer, uint64_t value, uint64_t last,
                              bool is_address) {
  enum { NEAR = 1000 };
  if (writer->has_position && value == last)
    putc_unlocked('*', writer->stream);
  else if (writer->has_position && (value > last ? value - last : last - value) < NEAR)
    fprintf(writer->stream, "%+" PRId64, (int64_t)(value - last));
  else
    fprintf(writer->stream, is_address ? "0x%" PRIx64 : "%" PRIu64, value);
}

static void write_position(const Writer *writer, uint64_t address, uint32_t line) {
  if (writer->style.has_addresses)
    write_subposition(writer, address, writer->place.address, true);
  if (writer->style.has_addresses && writer->style.has_lines)
    putc_unlocked(' ', writer->stream);
  if (writer->style.has_lines)
    write_subposition(writer, line, writer->place.line, false);
}

// Only a cost line moves the base of relative positions.
static void start_cost_line(Writer *writer, const Location *location) {
  write_position(writer, location->address, location->line);
  writer->place.address = location->address;
  writer->place.line = location->line;
  writer->has_position = writer->style.compresses_positions;
}

static const Function *function_of(const Writer *writer, FunctionId id) {
  return &writer->profile->functions.items[id];
}

static void enter_function(Writer *writer, FunctionId id) {
  const Function *function = function_of(writer, id);
  fputc('\n', writer->stream);
  if (!writer->has_function ||
      function->object != function_of(writer, writer->place.function)->object)
    export_object(&writer->names, "ob", function->object);
  export_file(&writer->names, "fl", function->file);
  export_function(&writer->names, "fn", id);
  writer->place.function = id;
  writer->place.file = function->file;
  writer->has_function = true;
  writer->has_position = false;
}

static void enter_place(Writer *writer, ThreadId thread, const Location *location) {
  if (thread != writer->thread)
    fprintf(writer->stream, NOTE_MARK "thread %" PRIu32 "\n", thread);
  if (!writer->has_function || location->function != writer->place.function)
    enter_function(writer, location->function);
  bool is_own_file = location->file == function_of(writer, location->function)->file;
  if (location->file != writer->place.file)
    export_file(&writer->names, is_own_file ? "fe" : "fi", location->file);
  if (location->inlined != writer->place.inlined)
    fprintf(writer->stream, NOTE_MARK "inline %" PRIu32 "\n", location->inlined);
  writer->thread = thread;
  writer->place.file = location->file;
  writer->place.inlined = location->inlined;
}

static void note_classes(Writer *writer, const Entry *entry, const Entry *end) {
  fputs(NOTE_MARK "classes ", writer->stream);
  for (; entry < end && writer->classes_left < CLASSES_PER_NOTE; entry++) {
    if (entry->kind != ENTRY_COST)
      continue;
    uint32_t class = writer->profile->locations.items[entry->location].instruction_class;
    putc_unlocked("0123456789abcdef"[class], writer -> stream);
    writer->classes_left++;
  }
  fputc('\n', writer->stream);
}

// Returns the entry after those that it wrote.
static const Entry *write_cost(Writer *writer, const Entry *entry, const Entry *end) {
  if (writer->has_classes) {
    if (!writer->classes_left)
      note_classes(writer, entry, end);
    writer->classes_left--;
  }
  start_cost_line(writer, &writer->profile->locations.items[entry->location]);
  clear_sums(writer);
  do
    values_add(writer->sums, profile_cost_values(writer->profile, entry++->row),
               writer->profile->events.count);
  while (!writer->style.is_export && entry < end && entry->kind == ENTRY_COST &&
         entry->rank == entry[-1].rank);
  write_costs(writer, writer->sums);
  return entry;
}

static void write_share(const Writer *writer, size_t row) {
  const Call *call = &writer->profile->calls.items[row];
  fprintf(writer->stream, " %" PRIu32 " %" PRId64 " %" PRId64, call->thread, call->count,
          call->recursive_count);
  write_costs(writer, profile_call_values(writer->profile, row));
}

static void write_callee(Writer *writer, FunctionId id) {
  const Function *caller = function_of(writer, writer->place.function);
  const Function *callee = function_of(writer, id);
  if (callee->object != caller->object)
    export_object(&writer->names, "cob", callee->object);
  if (callee->file != writer->place.file || callee->file != caller->file)
    export_file(&writer->names, "cfi", callee->file);
  export_function(&writer->names, "cfn", id);
}

// Writes all threads' calls from one site to one callee as one, and returns the entry after
// them. callgrind_annotate takes the cost of "calls=0" for the caller's own, so an export
// says 1.
static const Entry *write_call(Writer *writer, const Entry *first, const Entry *end) {
  const Profile *profile = writer->profile;
  const Entry *after = first;
  int64_t count = 0;
  clear_sums(writer);
  for (; after < end && after->kind == ENTRY_CALL && after->rank == first->rank &&
         after->callee == first->callee;
       after++) {
    count += profile->calls.items[after->row].count;
    values_add(writer->sums, profile_call_values(profile, after->row), profile->events.count);
  }
  const Call *call = &profile->calls.items[first->row];
  if (writer->style.is_export &&
      (after > first + 1 || call->thread != writer->thread || call->recursive_count || !count)) {
    for (const Entry *entry = first; entry < after; entry++) {
      fputs(NOTE_MARK "call", writer->stream);
      write_share(writer, entry->row);
    }
  }
  write_callee(writer, call->callee);
  fprintf(writer->stream, "calls=%" PRId64 " ", count || !writer->style.is_export ? count : 1);
  write_position(writer, function_of(writer, call->callee)->address,
                 function_of(writer, call->callee)->line);
  fputc('\n', writer->stream);
  start_cost_line(writer, &profile->locations.items[call->site]);
  write_costs(writer, writer->sums);
  return after;
}

static void write_jump(Writer *writer, const Jump *jump) {
  const Location *target = &writer->profile->locations.items[jump->to];
  if (target->inlined != writer->place.inlined)
    fprintf(writer->stream, NOTE_MARK "target %" PRIu32 "\n", target->inlined);
  if (target->file != writer->place.file)
    export_file(&writer->names, "jfi", target->file);
  if (target->function != writer->place.function)
    export_function(&writer->names, "jfn", target->function);
  if (jump->executed)
    fprintf(writer->stream, "jcnd=%" PRId64 "/%" PRId64 " ", jump->taken, jump->executed);
  else
    fprintf(writer->stream, "jump=%" PRId64 " ", jump->taken);
  write_position(writer, target->address, target->line);
  fputc('\n', writer->stream);
  start_cost_line(writer, &writer->profile->locations.items[jump->from]);
  fputs(" \n", writer->stream);
}

static void write_roots(const Writer *writer) {
  for (size_t row = 0; row < writer->profile->calls.count; row++) {
    const Call *call = &writer->profile->calls.items[row];
    if (call->site == LOCATION_UNKNOWN) {
      fprintf(writer->stream, NOTE_MARK "root %" PRIu32, call->callee);
      write_share(writer, row);
    }
  }
}

static void write_body(Writer *writer) {
  AUTO_VEC Entries entries = export_order(writer->profile);
  if (!entries.count)
    return;
  for (const Entry *entry = entries.items, *end = entry + entries.count; entry < end;) {
    enter_place(writer, entry->thread, &writer->profile->locations.items[entry->location]);
    if (entry->kind == ENTRY_CALL)
      entry = write_call(writer, entry, end);
    else if (entry->kind == ENTRY_COST)
      entry = write_cost(writer, entry, end);
    else
      write_jump(writer, &writer->profile->jumps.items[entry++->row]);
  }
}

static void finish(Writer *writer) {
  write_body(writer);
  fputc('\n', writer->stream);
  write_total(writer, "totals");
  export_names_free(&writer->names);
}

bool callgrind_write(const Profile *profile, FILE *stream, Error *error) {
  if (!profile->events.count)
    return error_set(error, "a Callgrind file needs an event, and the profile has none");
  AUTO_FREE int64_t *sums = memory_new(profile->events.count, sizeof *sums);
  Writer writer = {.profile = profile,
                   .stream = stream,
                   .sums = sums,
                   .style = {.is_export = true,
                             .has_lines = true,
                             .compresses_names = true,
                             .compresses_positions = true}};
  VEC_EACH (location, &profile->locations) {
    writer.style.has_addresses |= location->address != 0;
    writer.has_classes |= location->instruction_class != INSTRUCTION_UNKNOWN;
  }
  export_names_init(&writer.names, profile, writer.style, stream);
  fputs(CALLGRIND_FIRST_LINES, stream);
  write_part(&writer, profile->parts.count ? profile->parts.items : &(Part){0});
  write_columns(&writer);
  notes_write_tables(profile, stream);
  write_roots(&writer);
  finish(&writer);
  return true;
}

uint32_t callgrind_write_part(const Profile *profile, const CallgrindStyle *style, FILE *stream) {
  AUTO_FREE int64_t *sums = memory_new(profile->events.count, sizeof *sums);
  Writer writer = {.profile = profile, .stream = stream, .sums = sums, .style = *style};
  export_names_init(&writer.names, profile, *style, stream);
  write_columns(&writer);
  finish(&writer);
  return style->first_id + (uint32_t)(profile->strings.by_id.count + profile->functions.count);
}
