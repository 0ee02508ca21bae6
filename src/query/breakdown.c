#include "query/breakdown.h"

#include "analysis/frames.h"
#include "base/memory.h"
#include "query/data_rows.h"
#include "query/grouper.h"
#include "query/loop_rows.h"
#include "query/names.h"
#include "query/site_rows.h"

#include <string.h>

const char *const BREAKDOWN_NAMES[BREAKDOWN_COUNT] = {
    "function", "inline", "line", "file", "object", "class", "thread", "data", "loop", "site",
};

typedef struct {
  Grouper grouper;
  const Profile *profile;
  Strings classes;
} Context;

// A function's inlined copies and its own code share a row: they are defined in one place.
static void classify_by_inline(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  const Graph *graph = context->grouper.graph;
  for (InlineId id = location->inlined; id; id = context->profile->inlines.items[id].parent) {
    Row *row = grouper_add_inlined(&context->grouper, id, groups);
    row->is_inlined = true;
    row->inlined = id;
    if (!row->object.size)
      row->object = row_of_function(graph, location->function).object;
  }
  const Function *function = &context->profile->functions.items[location->function];
  uint32_t distinction = function->file ? 0 : location->function;
  MapKey key = {map_pack(function->name, function->file), map_pack(distinction, function->line)};
  Row *row = grouper_add(&context->grouper, key, groups);
  if (row)
    *row = row_of_function(graph, location->function);
}

// Code with no line gets a row for each function, rather than one for all.
static void classify_by_line(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  const Graph *graph = context->grouper.graph;
  Frame frame = frame_innermost(context->profile, location);
  do {
    MapKey key = {map_pack(frame.file, frame.line), frame.line ? 0 : location->function};
    Row *row = grouper_add(&context->grouper, key, groups);
    if (row)
      *row = row_of_frame(graph, location->function, frame);
  } while (frame_step_out(context->profile, &frame));
}

static void classify_by_file(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  Frame frame = frame_innermost(context->profile, location);
  do {
    Row *row = grouper_add(&context->grouper, (MapKey){frame.file, 0}, groups);
    if (row)
      *row = (Row){.name = name_or_unknown(context->profile, frame.file),
                   .file = profile_string(context->profile, frame.file)};
  } while (frame_step_out(context->profile, &frame));
}

static void classify_by_object(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  const Profile *profile = context->profile;
  StringId path = profile->objects.items[profile->functions.items[location->function].object].path;
  Row *row = grouper_add(&context->grouper, (MapKey){path, 0}, groups);
  if (row)
    *row = (Row){.name = name_or_unknown(profile, path), .object = profile_string(profile, path)};
}

static void classify_by_class(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  StringId name = context->profile->functions.items[location->function].name;
  Str class = name_class(profile_string(context->profile, name));
  StringId id = strings_intern(&context->classes, class);
  Row *row = grouper_add(&context->grouper, (MapKey){id, 0}, groups);
  if (row)
    row->name = class.size ? class : NAME_NO_CLASS;
}

static RowList group_rows(Arena *arena, const Graph *graph, Classify *classify,
                          CallCounting counting) {
  Context context = {.grouper.graph = graph, .profile = graph->profile};
  strings_init(&context.classes);
  RowList rows = grouper_measure(arena, &context.grouper, classify, &context, counting);
  strings_free(&context.classes);
  grouper_free(&context.grouper);
  return rows;
}

static RowList function_rows(Arena *arena, const Graph *graph) {
  RowList rows = {arena_new(arena, graph->profile->functions.count, sizeof(Row)), 0};
  for (FunctionId function = 0; function < graph->profile->functions.count; function++)
    if (graph_has(graph, function))
      rows.items[rows.count++] = row_of_function(graph, function);
  return rows;
}

// What ended a dump: the name that the program gave it, if it did.
static Str trigger_of(Str description) {
  static const char *const STARTS[] = {"Trigger: Client Request: ", "Trigger: "};
  for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
    const char *found = strstr(description.data, STARTS[i]);
    if (found)
      return (Str){found + strlen(STARTS[i]), strcspn(found + strlen(STARTS[i]), "\n")};
  }
  return STR("");
}

static Str describe_thread(Arena *arena, const Profile *profile, const Thread *thread) {
  const Part *part = &profile->parts.items[thread->part];
  Str text = thread->number ? str_format(arena, "thread %u", thread->number) : STR("all threads");
  if (thread->name)
    text = str_format(arena, "%s (%s)", text.data, profile_string(profile, thread->name).data);
  if (thread->system_id && thread->system_id != part->process_id)
    text =
        str_format(arena, "%s, id %u%s", text.data, thread->system_id, part->process_id ? "," : "");
  if (part->process_id)
    text = str_format(arena, "%s of process %u", text.data, part->process_id);
  if (part->rank)
    text = str_format(arena, "%s, rank %u on %s", text.data, part->rank - 1,
                      profile_string(profile, part->host).data);
  if (profile->parts.count > 1)
    text = str_format(arena, "%s, part %u", text.data, thread->part + 1);
  Str trigger = trigger_of(profile_string(profile, part->description));
  if (part->dump && trigger.size)
    text = str_format(arena, "%s (%.*s)", text.data, STR_ARGS(trigger));
  if (part->flags & PART_IS_CUT_SHORT)
    text = str_format(arena, "%s, cut short", text.data);
  return text;
}

static RowList thread_rows(Arena *arena, const Graph *graph) {
  const Profile *profile = graph->profile;
  int64_t *costs = values_new(arena, profile->threads.count, graph->width);
  bool *ran = arena_new(arena, profile->threads.count, sizeof *ran);
  for (size_t row = 0; row < profile->costs.count; row++) {
    ThreadId thread = profile->costs.items[row].thread;
    values_add(costs + thread * graph->width, profile_cost_values(profile, row), graph->width);
    ran[thread] = true;
  }
  RowList rows = {arena_new(arena, profile->threads.count, sizeof(Row)), 0};
  for (ThreadId id = 0; id < profile->threads.count; id++)
    if (ran[id])
      rows.items[rows.count++] = (Row){
          .name = describe_thread(arena, profile, &profile->threads.items[id]),
          .id = id,
          .calls = CALLS_UNKNOWN,
          .self = costs + id * graph->width,
          .inclusive = costs + id * graph->width,
      };
  return rows;
}

RowList breakdown_rows(Arena *arena, const Graph *graph, Breakdown breakdown) {
  switch (breakdown) {
  case BY_INLINE:
    return group_rows(arena, graph, classify_by_inline, COUNT_NO_CALLS);
  case BY_LINE:
    return group_rows(arena, graph, classify_by_line, COUNT_CALLS_OUT);
  case BY_FILE:
    return group_rows(arena, graph, classify_by_file, COUNT_NO_CALLS);
  case BY_OBJECT:
    return group_rows(arena, graph, classify_by_object, COUNT_CALLS_IN);
  case BY_CLASS:
    return group_rows(arena, graph, classify_by_class, COUNT_CALLS_IN);
  case BY_THREAD:
    return thread_rows(arena, graph);
  case BY_LOOP:
    return loop_rows(arena, loop_finder_new(arena, graph), graph);
  case BY_SITE:
    return site_rows(arena, graph);
  case BY_DATA:
    return data_rows(arena, graph);
  default:
    return function_rows(arena, graph);
  }
}
