// The profile as a whole: what was run, its events, threads and objects, and what it can show.
#include "analysis/cycles.h"
#include "analysis/own_code.h"
#include "analysis/whole_stacks.h"
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/scaling.h"

static void write_string(const Query *query, const char *key, StringId id) {
  reply_text(query, key, profile_string(query->graph->profile, id));
}

static void write_events(const Query *query) {
  Json *json = query->json;
  json_begin_array(json_key(json, "events"));
  VEC_EACH (measure, &query->measures) {
    json_begin_object(json);
    json_string(json_key(json, "name"), measure->name);
    reply_text(query, "unit", measure->unit);
    reply_text(query, "description", measure->description);
    reply_text(query, "formula", measure->formula);
    reply_flag(query, "ratio", measure_is_ratio(measure));
    reply_flag(query, "defined_here",
               (size_t)(measure - query->measures.items) >= query->first_formula);
    reply_flag(query, "usual", measure == query->usual);
    json_key(json, "total");
    reply_figure(query, measure, query->graph->total, false);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_thread(const Query *query, const Row *row) {
  const Thread *thread = &query->graph->profile->threads.items[row->id];
  const Part *part = &query->graph->profile->parts.items[thread->part];
  Json *json = query->json;
  json_begin_object(json);
  json_integer(json_key(json, "id"), row->id);
  json_integer(json_key(json, "number"), thread->number);
  write_string(query, "name", thread->name);
  if (thread->system_id)
    json_integer(json_key(json, "system_id"), thread->system_id);
  json_integer(json_key(json, "part"), thread->part + 1);
  json_integer(json_key(json, "process"), part->process_id);
  json_integer(json_key(json, "dump"), part->dump);
  if (part->rank)
    json_integer(json_key(json, "rank"), part->rank - 1);
  write_string(query, "host", part->host);
  write_string(query, "command", part->command);
  write_string(query, "description", part->description);
  reply_flag(query, "cut_short", part->flags & PART_IS_CUT_SHORT);
  reply_cost(query, "cost", row->self, false);
  json_end_object(json);
}

static void write_threads(const Query *query) {
  RowList rows = lens_rows(query->whole_profile, BY_THREAD);
  json_begin_array(json_key(query->json, "threads"));
  for (size_t i = 0; i < rows.count; i++)
    write_thread(query, &rows.items[i]);
  json_end_array(query->json);
}

typedef struct {
  const Object *object;
  const int64_t *self;
  int64_t rank;
} ObjectCost;

static int compare_objects(const void *left, const void *right) {
  const ObjectCost *a = left, *b = right;
  return a->rank != b->rank ? (a->rank > b->rank ? -1 : 1) : (a->object > b->object ? 1 : -1);
}

// In an order that no choice changes, since an object's colour follows from it.
static void write_objects(const Query *query) {
  const Graph *graph = &query->whole_profile->graph;
  const Profile *profile = graph->profile;
  int64_t *costs = values_new(query->arena, profile->objects.count, graph->width);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    values_add(costs + profile->functions.items[id].object * graph->width, graph_self(graph, id),
               graph->width);
  AUTO_VEC VEC(ObjectCost) objects = {0};
  for (ObjectId id = 0; id < profile->objects.count; id++) {
    const int64_t *self = costs + id * graph->width;
    if (profile->objects.items[id].path && !values_are_zero(self, graph->width))
      VEC_PUSH(&objects, (ObjectCost){&profile->objects.items[id], self, self[0]});
  }
  VEC_SORT(&objects, compare_objects);

  json_begin_array(json_key(query->json, "objects"));
  VEC_EACH (cost, &objects) {
    const Object *object = cost->object;
    json_begin_object(query->json);
    write_string(query, "path", object->path);
    write_string(query, "debug_advice", object->debug_advice);
    reply_flag(query, "program", object->flags & OBJECT_IS_PROGRAM);
    reply_flag(query, "system",
               object->flags & OBJECT_IS_SYSTEM ||
                   own_code_is_system_path(profile_string(profile, object->path)));
    reply_cost(query, "self", cost->self, false);
    json_end_object(query->json);
  }
  json_end_array(query->json);
}

static void write_abilities(const Query *query) {
  const Profile *profile = query->whole_profile->graph.profile;
  reply_flag(query, "has_calls", profile->calls.count);
  reply_flag(query, "has_call_counts", profile->flags & PROFILE_HAS_CALL_COUNTS);
  reply_flag(query, "has_jumps", profile->flags & PROFILE_HAS_JUMPS);
  reply_flag(query, "has_inlines", profile->inlines.count > 1);
  reply_flag(query, "has_data", profile->data.count);
  reply_flag(query, "has_sizes", scaling_exists(profile));
  reply_flag(query, "has_heap", profile->moments.count);
  reply_flag(query, "is_sampled", query->whole_profile->graph.sampling.exists);
  reply_flag(query, "has_waits", query->whole_profile->graph.times.exist);
  reply_flag(query, "has_frames", profile->screen_frames.count);
  reply_flag(query, "has_locks", profile->locks.count);
  reply_flag(query, "has_timed_costs", time_range_can_filter(profile));
  reply_flag(query, "has_stacks", profile_has_stacks(profile));
  reply_flag(query, "has_whole_stacks", whole_stacks_exist(profile));
  reply_flag(query, "lacks_lines", whole_stacks_lack_lines(profile));
  reply_flag(query, "has_cycles", cycles_exist(&query->whole_profile->graph));
}

static void write_times(const Query *query) {
  const Profile *whole = query->whole_profile->graph.profile;
  int64_t duration_ns = time_range_length_ns(time_range_of_profile(whole));
  if (duration_ns)
    json_integer(json_key(query->json, "duration_ns"), duration_ns);
  const View *view = query->graph->view;
  if (view->range.end_ns) {
    json_begin_array(json_key(query->json, "range"));
    json_integer(query->json, view->range.start_ns);
    json_integer(query->json, view->range.end_ns);
    json_end_array(query->json);
  }
}

bool route_profile(Query *query) {
  const Profile *profile = query->graph->profile;
  query->whole = query->whole_profile->graph.total;
  json_string(json_key(query->json, "title"), query->host->title);
  if (query->host->base)
    json_string(json_key(query->json, "base"), query->host->base->title);
  write_string(query, "command", profile_first_command(profile));
  write_string(query, "creator", profile->creator);
  if (profile->recorded_s)
    json_integer(json_key(query->json, "recorded_s"), profile->recorded_s);
  write_string(query, "method", profile->method);
  if (profile->processor_count)
    json_integer(json_key(query->json, "processors"), profile->processor_count);
  write_times(query);
  write_abilities(query);
  write_events(query);
  write_threads(query);
  write_objects(query);
  json_begin_array(json_key(query->json, "warnings"));
  VEC_EACH (warning, &query->graph->view->warnings)
    json_string(query->json, *warning);
  json_end_array(query->json);
  return true;
}
