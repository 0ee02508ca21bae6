#include "query/answer_json.h"

#include "query/data_rows.h"
#include "query/heap_json.h"
#include "query/names.h"
#include "query/sampled_json.h"

#include <inttypes.h>

static void write_string(Json *json, const Graph *graph, const char *key, StringId id) {
  json_string(json_key(json, key), profile_string(graph->profile, id));
}

void answer_events(Json *json, const Graph *graph) {
  json_begin_array(json_key(json, "events"));
  for (EventId id = 0; id < graph->width; id++) {
    const Event *event = &graph->profile->events.items[id];
    json_begin_object(json);
    write_string(json, graph, "name", event->name);
    write_string(json, graph, "unit", event->unit);
    json_decimal(json_key(json, "total"), graph->total[id], event->decimals);
    write_string(json, graph, "description", event->description);
    json_end_object(json);
  }
  json_end_array(json);
}

void answer_warnings(Json *json, const Graph *graph) {
  json_begin_array(json_key(json, "warnings"));
  VEC_EACH (warning, &graph->view->warnings)
    json_string(json, *warning);
  json_end_array(json);
}

static void write_values(Json *json, const Graph *graph, const char *key, const int64_t *values) {
  json_begin_object(json_key(json, key));
  for (EventId id = 0; id < graph->width; id++) {
    const Event *event = &graph->profile->events.items[id];
    json_key_str(json, profile_string(graph->profile, event->name));
    json_decimal(json, values[id], event->decimals);
  }
  json_end_object(json);
}

static void write_costs(Json *json, const Graph *graph, const int64_t *self,
                        const int64_t *inclusive, uint8_t estimates) {
  if (self)
    write_values(json, graph, "self", self);
  write_values(json, graph, "inclusive", inclusive);
  json_begin_array(json_key(json, "estimated"));
  if (estimates & ESTIMATE_SELF)
    json_string(json, STR("self"));
  if (estimates & ESTIMATE_INCLUSIVE)
    json_string(json, STR("inclusive"));
  json_end_array(json);
  sampled_json_write_errors(json, graph, self, inclusive);
}

static void write_count(Json *json, const char *key, bool is_known, int64_t count) {
  if (is_known)
    json_integer(json_key(json, key), count);
  else
    json_null(json_key(json, key));
}

static void write_position(Json *json, Str file, uint32_t line) {
  json_string(json_key(json, "file"), file);
  json_integer(json_key(json, "line"), line);
}

static void write_definition(Json *json, const Row *row) {
  json_string(json_key(json, "name"), row->name);
  json_string(json_key(json, "full_name"), row->full_name);
  write_position(json, row->file, row->line);
}

static void write_function(Json *json, const Row *row) {
  write_definition(json, row);
  json_string(json_key(json, "object"), row->object);
  write_count(json, "calls", row->calls != CALLS_UNKNOWN, row->calls);
  write_count(json, "recursive_calls", row->calls != CALLS_UNKNOWN, row->recursive_calls);
}

static void write_thread(Json *json, const Graph *graph, const Row *row) {
  const Thread *thread = &graph->profile->threads.items[row->id];
  const Part *part = &graph->profile->parts.items[thread->part];
  json_string(json_key(json, "name"), row->name);
  json_integer(json_key(json, "thread"), thread->number);
  json_integer(json_key(json, "process"), part->process_id);
  json_integer(json_key(json, "part"), thread->part + 1);
  json_integer(json_key(json, "dump"), part->dump);
  if (part->rank) {
    json_integer(json_key(json, "rank"), part->rank - 1);
    write_string(json, graph, "host", part->host);
  }
  write_string(json, graph, "description", part->description);
  write_string(json, graph, "command", part->command);
  json_bool(json_key(json, "cut_short"), part->flags & PART_IS_CUT_SHORT);
  if (graph->times.exist)
    json_integer(json_key(json, "lifetime_ns"), time_events_wall(graph->times, row->self));
}

static void write_datum(Json *json, const Row *row) {
  const Datum *datum = row->datum;
  json_string(json_key(json, "kind"), data_kind_name(datum));
  json_string(json_key(json, "name"), row->name);
  json_string(json_key(json, "object"), row->object);
  write_position(json, row->file, row->line);
  write_count(json, "size", datum->size, datum->size);
  write_count(json, "blocks", datum->blocks, datum->blocks);
}

// A string, since an address may be too great for a JavaScript number.
static void write_address(Json *json, const char *key, uint64_t address) {
  char text[sizeof "0x" + 2 * sizeof address];
  snprintf(text, sizeof text, "0x%" PRIx64, address);
  json_string(json_key(json, key), str_from(text));
}

static void write_tenths(Json *json, const char *key, int64_t tenths) {
  if (tenths < 0)
    json_null(json_key(json, key));
  else
    json_decimal(json_key(json, key), tenths, 1);
}

static void write_loop(Json *json, const Row *row) {
  const LoopFacts *facts = row->loop;
  const Loop *loop = facts->loop;
  json_string(json_key(json, "function"), row->name);
  write_position(json, row->file, row->line);
  json_integer(json_key(json, "first_line"), facts->first_line);
  json_integer(json_key(json, "last_line"), facts->last_line);
  json_integer(json_key(json, "depth"), loop->depth);
  json_integer(json_key(json, "entries"), loop->entries);
  json_integer(json_key(json, "iterations"), loop->iterations);
  write_tenths(json, "mean_trips", loop_trip_tenths(loop));
  write_tenths(json, "vector_percent", loop_vector_tenths(loop));
  json_bool(json_key(json, "irreducible"), loop->is_irreducible);
  json_string(json_key(json, "host"), facts->host);
  json_string(json_key(json, "object"), row->object);
  if (loop->address)
    write_address(json, "header", loop->address);
  if (!facts->origin.name.size)
    return;
  json_begin_object(json_key(json, "inlined_from"));
  json_string(json_key(json, "function"), facts->origin.name);
  write_position(json, facts->origin.file, facts->origin.line);
  json_end_object(json);
}

static void write_identity(Json *json, const Graph *graph, Breakdown breakdown, const Row *row) {
  switch (breakdown) {
  case BY_FUNCTION:
    write_function(json, row);
    break;
  case BY_INLINE:
    write_definition(json, row);
    json_bool(json_key(json, "inlined"), row->is_inlined);
    break;
  case BY_LINE:
    write_position(json, row->file, row->line);
    json_string(json_key(json, "function"), row->name);
    write_count(json, "calls", row->calls != CALLS_UNKNOWN, row->calls);
    break;
  case BY_THREAD:
    write_thread(json, graph, row);
    break;
  case BY_DATA:
    write_datum(json, row);
    break;
  case BY_SITE:
    json_string(json_key(json, "function"), row->name);
    write_position(json, row->file, row->line);
    json_string(json_key(json, "object"), row->object);
    heap_json_write_site(json, graph, row->site);
    break;
  case BY_LOOP:
    write_loop(json, row);
    break;
  case BY_FILE:
    json_string(json_key(json, "name"), row->name);
    break;
  default:
    json_string(json_key(json, "name"), row->name);
    write_count(json, "calls", row->calls != CALLS_UNKNOWN, row->calls);
  }
}

static void write_row(Json *json, const Graph *graph, Breakdown breakdown, const Row *row,
                      Rates rates) {
  json_begin_object(json);
  write_identity(json, graph, breakdown, row);
  write_costs(json, graph, row->self, row->inclusive, row->estimates);
  sampled_json_write_rates(json, rates, row->self, row->inclusive);
  json_end_object(json);
}

void answer_row(Json *json, const Graph *graph, Breakdown breakdown, const Row *row) {
  AUTO_ARENA Arena arena = {0};
  write_row(json, graph, breakdown, row, counter_rates(&arena, graph->profile));
}

void answer_rows(Json *json, const Graph *graph, Breakdown breakdown, RowList rows) {
  static const char *const keys[BREAKDOWN_COUNT] = {
      "functions", "inlined", "lines", "files", "objects",
      "classes",   "threads", "data",  "loops", "sites",
  };
  AUTO_ARENA Arena arena = {0};
  Rates rates = counter_rates(&arena, graph->profile);
  json_begin_array(json_key(json, keys[breakdown]));
  for (const Row *row = rows.items; row < rows.items + rows.count; row++)
    write_row(json, graph, breakdown, row, rates);
  json_end_array(json);
}

void answer_calls(Json *json, const Graph *graph, const char *key, RowList rows) {
  json_begin_array(json_key(json, key));
  for (size_t i = 0; i < rows.count; i++) {
    const Row *row = &rows.items[i];
    json_begin_object(json);
    write_function(json, row);
    json_bool(json_key(json, "inlined"), row->is_inlined);
    json_bool(json_key(json, "recursive"), row->recurses);
    if (row->via.size)
      json_string(json_key(json, "via"), row->via);
    write_costs(json, graph, NULL, row->inclusive, row->estimates);
    json_end_object(json);
  }
  json_end_array(json);
}

static Str kind_of_node(const TreeNode *node, const Row *row) {
  if (row->names_function)
    return STR("function");
  return node->remainder ? STR("remainder") : node->depth ? STR("merged") : STR("all");
}

void answer_tree(Json *json, const Graph *graph, const CallPaths *paths) {
  AUTO_ARENA Arena arena = {0};
  json_bool(json_key(json, "tree_is_exact"), paths->tree.is_exact);
  json_begin_array(json_key(json, "tree"));
  for (size_t i = 0; i < paths->tree.count; i++) {
    const TreeNode *node = &paths->tree.nodes[i];
    Row row = call_paths_row(&arena, graph, node, paths->root);
    json_begin_object(json);
    json_integer(json_key(json, "depth"), node->depth);
    write_count(json, "parent", i, node->parent);
    json_string(json_key(json, "kind"), kind_of_node(node, &row));
    write_definition(json, &row);
    json_string(json_key(json, "object"), row.object);
    write_count(json, "calls", row.calls != CALLS_UNKNOWN, row.calls);
    json_bool(json_key(json, "recursive"), node->is_reentry || node->is_folded);
    json_bool(json_key(json, "inlined"), row.is_inlined);
    write_costs(json, graph, row.self, row.inclusive, row.estimates);
    json_end_object(json);
  }
  json_end_array(json);
}

typedef struct {
  int64_t cost;
  size_t index;
} Rank;

typedef VEC(Rank) Ranks;

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left, *b = right;
  if (a->cost != b->cost)
    return a->cost > b->cost ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

static void keep_top(Ranks *ranks, size_t top) {
  VEC_SORT(ranks, compare_ranks);
  if (ranks->count > top)
    ranks->count = top;
}

void answer_lines(Json *json, const Graph *graph, Annotation annotation, EventId event,
                  size_t top) {
  AUTO_VEC Ranks ranks = {0};
  for (size_t i = 0; i < annotation.count; i++)
    VEC_PUSH(&ranks, (Rank){annotation.lines[i].row.inclusive[event], i});
  keep_top(&ranks, top);

  json_begin_array(json_key(json, "lines"));
  VEC_EACH (rank, &ranks) {
    const AnnotatedLine *line = &annotation.lines[rank->index];
    json_begin_object(json);
    write_position(json, line->row.file, line->row.line);
    json_string(json_key(json, "text"), line->text);
    write_costs(json, graph, line->row.self, line->row.inclusive, line->row.estimates);
    json_string(json_key(json, "function"), line->row.name);
    json_bool(json_key(json, "inlined"), !line->is_own);
    answer_calls(json, graph, "callees", line->calls);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_jumps(Json *json, const Instruction *instruction) {
  json_begin_array(json_key(json, "jumps"));
  for (size_t i = 0; i < instruction->jump_count; i++) {
    const ListedJump *jump = &instruction->jumps[i];
    json_begin_object(json);
    write_address(json, "to", jump->to);
    json_integer(json_key(json, "taken"), jump->taken);
    write_count(json, "executed", jump->executed, jump->executed);
    json_end_object(json);
  }
  json_end_array(json);
}

void answer_instructions(Json *json, const Graph *graph, Listing listing, RowList loops,
                         const LoopMarks *marks, EventId event, size_t top) {
  const Profile *profile = graph->profile;
  AUTO_VEC Ranks ranks = {0};
  for (size_t i = 0; i < listing.count; i++)
    if (listing.items[i].ran)
      VEC_PUSH(&ranks, (Rank){listing.items[i].inclusive[event], i});
  keep_top(&ranks, top);

  json_begin_array(json_key(json, "instructions"));
  VEC_EACH (rank, &ranks) {
    const Instruction *instruction = &listing.items[rank->index];
    json_begin_object(json);
    write_address(json, "address", instruction->address);
    json_string(json_key(json, "text"), instruction->code.text);
    json_string(json_key(json, "function"),
                name_or_unknown(profile, profile->functions.items[instruction->function].name));
    write_position(json, profile_string(profile, instruction->innermost.file),
                   instruction->innermost.line);
    write_costs(json, graph, instruction->self, instruction->inclusive, instruction->estimates);
    const Row *loop = marks[rank->index].innermost;
    write_count(json, "loop", loop, loop ? loop - loops.items : 0);
    write_jumps(json, instruction);
    answer_calls(json, graph, "callees", instruction->calls);
    json_end_object(json);
  }
  json_end_array(json);
}
