#include "formats/pprof/write.h"

#include "analysis/paths.h"
#include "base/amount.h"
#include "base/buckets.h"
#include "base/time_units.h"
#include "formats/export_paths.h"
#include "formats/gzip.h"
#include "formats/pprof/export_tables.h"

#include <inttypes.h>

typedef struct {
  const Profile *profile;
  ExportPaths paths;
  ExportTables tables;
  Str *labels;       // By thread, encoded.
  uint64_t *callers; // By stack: the location that calls it, once known.
  Encoded message, part;
  Arena arena;
} Writer;

static uint64_t string(Writer *writer, Str text) {
  return export_tables_string(&writer->tables, text);
}

static Str text_of(const Writer *writer, StringId id) {
  return profile_string(writer->profile, id);
}

// pprof joins to each figure any unit but "count".
static Str name_unit(Writer *writer, const Event *event) {
  Str unit = text_of(writer, event->unit);
  if (!amount_has_scale(unit))
    unit = STR("count");
  if (event->decimals)
    return str_format(&writer->arena, PPROF_DECIMALS_MARK "%s", event->decimals, unit.data);
  return str_equal(unit, STR("ns")) ? STR("nanoseconds") : unit;
}

// Without a default, readers show the last type.
static void write_types(Writer *writer) {
  Encoded *out = &writer->tables.out;
  VEC_EACH (event, &writer->profile->events) {
    wire_put_number(&writer->message, VALUE_TYPE_NAME,
                    string(writer, text_of(writer, event->name)));
    wire_put_number(&writer->message, VALUE_TYPE_UNIT, string(writer, name_unit(writer, event)));
    wire_put_message(out, PPROF_SAMPLE_TYPE, &writer->message);
  }
  wire_put_number(out, PPROF_DEFAULT_SAMPLE_TYPE,
                  string(writer, text_of(writer, writer->profile->events.items->name)));
}

static void write_comment(Writer *writer, const char *mark, Str text) {
  if (text.size)
    wire_put_number(&writer->tables.out, PPROF_COMMENT,
                    string(writer, str_format(&writer->arena, "%s%s", mark, text.data)));
}

static void write_notes(Writer *writer) {
  const Profile *profile = writer->profile;
  if (profile->recorded_s > 0 && profile->recorded_s <= INT64_MAX / NS_PER_S)
    wire_put_number(&writer->tables.out, PPROF_TIME_NS, (uint64_t)profile->recorded_s * NS_PER_S);
  if (profile->parts.count)
    write_comment(writer, PPROF_COMMAND_MARK, text_of(writer, profile->parts.items->command));
  VEC_EACH (warning, &profile->warnings)
    write_comment(writer, PPROF_WARNING_MARK, text_of(writer, *warning));
  if (!profile_has_stacks(profile) && profile->calls.count)
    write_comment(writer, PPROF_WARNING_MARK,
                  STR("the stacks were estimated from a call graph; self costs are exact, but "
                      "inclusive costs within a recursion can be far too small"));
}

static void put_label(Writer *writer, Str key, Str text, int64_t number, Str unit) {
  wire_put_number(&writer->part, LABEL_KEY, string(writer, key));
  wire_put_number(&writer->part, LABEL_TEXT, string(writer, text));
  wire_put_number(&writer->part, LABEL_NUMBER, (uint64_t)number);
  wire_put_number(&writer->part, LABEL_UNIT, string(writer, unit));
  wire_put_message(&writer->message, SAMPLE_LABEL, &writer->part);
}

// As text, since pprof would scale and round a number.
static void put_id(Writer *writer, Str key, uint32_t id) {
  if (id)
    put_label(writer, key, str_format(&writer->arena, "%" PRIu32, id), 0, STR(""));
}

static void put_thread(Writer *writer, const Thread *thread) {
  const Profile *profile = writer->profile;
  if (profile->parts.count > 1) {
    put_id(writer, STR("pid"), profile->parts.items[thread->part].process_id);
    put_id(writer, STR("part"), thread->part + 1);
  }
  put_id(writer, STR("thread"), thread->number);
  if (thread->name)
    put_label(writer, STR("thread_name"), text_of(writer, thread->name), 0, STR(""));
}

static void encode_labels(Writer *writer) {
  const Profile *profile = writer->profile;
  writer->labels = arena_new(&writer->arena, profile->threads.count, sizeof(Str));
  ThreadId *threads = arena_new(&writer->arena, profile->labels.count, sizeof *threads);
  for (size_t row = 0; row < profile->labels.count; row++)
    threads[row] = profile->labels.items[row].thread;
  Buckets rows =
      buckets_new(&writer->arena, threads, profile->labels.count, profile->threads.count);
  for (ThreadId id = 0; id < profile->threads.count && profile_has_stacks(profile); id++) {
    BUCKET_EACH (row, &rows, id) {
      const Label *label = &profile->labels.items[*row];
      put_label(writer, text_of(writer, label->key), text_of(writer, label->text), label->number,
                text_of(writer, label->unit));
    }
    if (profile->threads.count > 1 && !losses_threads_are_labels(profile))
      put_thread(writer, &profile->threads.items[id]);
    if (writer->message.count)
      writer->labels[id] =
          str_copy(&writer->arena, (Str){writer->message.items, writer->message.count});
    writer->message.count = 0;
  }
}

static uint64_t locate(Writer *writer, StackId stack, LocationId location) {
  return location ? export_tables_location(&writer->tables, location)
                  : export_tables_function(&writer->tables,
                                           paths_function_of(&writer->paths.stacks[stack]));
}

static void write_sample(Writer *writer, size_t row) {
  const StackCost *cost = &writer->paths.costs.items[row];
  const Stack *stacks = writer->paths.stacks;
  // Even an empty stack gets a frame, or speedscope would leave its cost out.
  wire_put_varint(&writer->part, locate(writer, cost->stack, cost->location));
  for (StackId id = cost->stack; stacks[id].parent; id = stacks[id].parent) {
    if (!writer->callers[id])
      writer->callers[id] = locate(writer, stacks[id].parent, stacks[id].site);
    wire_put_varint(&writer->part, writer->callers[id]);
  }
  wire_put_message(&writer->message, SAMPLE_LOCATION, &writer->part);
  size_t width = writer->profile->events.count;
  for (size_t event = 0; event < width; event++)
    wire_put_varint(&writer->part, (uint64_t)writer->paths.values.items[row * width + event]);
  wire_put_message(&writer->message, SAMPLE_VALUE, &writer->part);
  wire_append(&writer->message, writer->labels[cost->thread]);
  wire_put_message(&writer->tables.out, PPROF_SAMPLE, &writer->message);
}

bool pprof_write(const Profile *profile, FILE *stream, Error *error) {
  if (!profile->events.count)
    return error_set(error, "a pprof file needs an event, and the profile has none");
  Writer writer = {.profile = profile, .paths = export_paths_new(profile)};
  writer.tables = (ExportTables){.profile = profile, .has_addresses = !writer.paths.is_shared_out};
  writer.callers = arena_new(&writer.arena, writer.paths.stack_count, sizeof *writer.callers);
  export_tables_start(&writer.tables);
  write_types(&writer);
  write_notes(&writer);
  encode_labels(&writer);
  for (size_t row = 0; row < writer.paths.costs.count; row++)
    write_sample(&writer, row);
  export_tables_finish(&writer.tables);
  Str gzip = gzip_compress(&writer.arena, (Str){writer.tables.out.items, writer.tables.out.count});
  fwrite(gzip.data, 1, gzip.size, stream);
  export_tables_free(&writer.tables);
  export_paths_free(&writer.paths);
  VEC_FREE(&writer.message);
  VEC_FREE(&writer.part);
  arena_free(&writer.arena);
  return true;
}

Contents pprof_cannot_hold(const Profile *profile) {
  return profile_has_stacks(profile) ? 0 : CONTENT_THREADS | CONTENT_LABELS;
}
