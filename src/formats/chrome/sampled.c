#include "formats/chrome/sampled.h"

#include "base/memory.h"

#include <glib.h>

enum { MOST_EVENTS = 2 };

#define NO_NODE UINT32_MAX

typedef struct {
  int64_t start_ns, end_ns;
} Stretch;

struct SampleNode {
  StringId id;
  uint32_t parent;
  LocationId location; // Unknown until it is defined.
  StackPlace place;
  bool is_root, is_visited, is_placed;
};

void sampled_free(Sampled *sampled) {
  map_free(&sampled->series_ids);
  map_free(&sampled->node_ids);
  VEC_FREE(&sampled->series);
  VEC_FREE(&sampled->nodes);
  records_free(&sampled->samples);
}

static SeriesId find_series(Sampled *sampled, MapKey key, Series added) {
  uint32_t *id = map_slot(&sampled->series_ids, key);
  if (*id == MAP_ABSENT)
    *id = (SeriesId)VEC_PUSH(&sampled->series, added);
  return *id;
}

SeriesId sampled_profile(Sampled *sampled, LaneId lane, StringId id) {
  MapKey key = {map_pack(sampled->trace->lanes.items[lane].part, id), false};
  return find_series(sampled, key, (Series){lane, .tree = (SeriesId)sampled->series.count});
}

SeriesId sampled_lane(Sampled *sampled, LaneId lane) {
  return find_series(sampled, (MapKey){lane, true}, (Series){lane, .tree = SHARED_TREE});
}

static uint32_t find_node(Sampled *sampled, SeriesId tree, StringId node) {
  uint32_t *row = map_slot(&sampled->node_ids, (MapKey){tree, node});
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(&sampled->nodes, (SampleNode){node, .parent = NO_NODE});
  return *row;
}

void sampled_define(Sampled *sampled, SeriesId tree, StringId node, const NamedFrame *frame) {
  uint32_t row = find_node(sampled, tree, node);
  if (tree != SHARED_TREE && str_equal(frame->name, STR("(root)")))
    sampled->nodes.items[row].is_root = true;
  else
    sampled->nodes.items[row].location =
        stack_rows_locate(sampled->trace->rows, LOCATION_UNKNOWN, frame);
}

void sampled_link(Sampled *sampled, SeriesId tree, StringId parent, StringId child) {
  uint32_t parent_row = find_node(sampled, tree, parent), row = find_node(sampled, tree, child);
  sampled->nodes.items[row].parent = parent_row;
}

void sampled_add(Sampled *sampled, SeriesId series, StringId node, int64_t time_ns) {
  uint32_t row = find_node(sampled, sampled->series.items[series].tree, node);
  records_add(&sampled->samples, (Record){time_ns, 0, sampled->trace->serial++, series, row});
}

static bool place_node(Sampled *sampled, uint32_t row, Error *error) {
  SampleNode *nodes = sampled->nodes.items;
  AUTO_VEC VEC(uint32_t) path = {0};
  for (; row != NO_NODE && !nodes[row].is_placed; row = nodes[row].parent) {
    if (nodes[row].is_visited)
      return error_set(error, "stack frame %.40s is its own ancestor",
                       trace_text(sampled->trace, nodes[row].id).data);
    nodes[row].is_visited = true;
    VEC_PUSH(&path, row);
  }
  StackPlace place = row == NO_NODE ? (StackPlace){0} : nodes[row].place;
  while (path.count) {
    SampleNode *node = &nodes[path.items[--path.count]];
    if (!node->is_root && !node->location)
      profile_warn(sampled->trace->profile,
                   "samples have stack frames that the file does not define, shown as [unknown]");
    if (!node->is_root && !stack_rows_enter(sampled->trace->rows, &place, node->location, error))
      return false;
    node->place = place;
    node->is_placed = true;
  }
  return true;
}

static bool add_sample(Sampled *sampled, Record record, ThreadId thread, EventId event,
                       Error *error) {
  Trace *trace = sampled->trace;
  if (!place_node(sampled, record.name, error))
    return false;
  StackPlace place = sampled->nodes.items[record.name].place;
  int64_t values[MOST_EVENTS] = {0};
  values[event] = record.duration_ns;
  if (!stack_rows_add(trace->rows, stack_rows_cost(trace->rows, thread, place), event,
                      record.duration_ns, error))
    return false;
  timeline_add_sample(
      &trace->timeline,
      (Sample){record.time_ns, record.duration_ns, thread, place.stack, place.location}, values);
  return true;
}

// Two profilers may sample a thread at once. What an earlier series covered is left to that.
static bool add_series(Sampled *sampled, SeriesId id, Stretch *covered, EventId event,
                       bool is_beside_spans, Error *error) {
  const Series *series = &sampled->series.items[id];
  ThreadId thread = trace_thread(sampled->trace, series->lane, is_beside_spans);
  const Stretch before = *covered;
  for (Record sample; records_take(&sampled->samples, id, &sample);) {
    const Record *next = records_peek(&sampled->samples);
    int64_t end_ns = next && next->group == id ? next->time_ns : sample.time_ns;
    if (!trace_add_time(&sample.time_ns, series->start_ns, error) ||
        !trace_add_time(&end_ns, series->start_ns, error))
      return false;
    *covered = (Stretch){MIN(covered->start_ns, sample.time_ns), MAX(covered->end_ns, end_ns)};
    if (sample.time_ns < before.start_ns)
      end_ns = MIN(end_ns, before.start_ns);
    else
      sample.time_ns = MAX(sample.time_ns, before.end_ns);
    sample.duration_ns = end_ns - sample.time_ns;
    if (sample.duration_ns >= 0 && !add_sample(sampled, sample, thread, event, error))
      return false;
  }
  return true;
}

bool sampled_run(Sampled *sampled, EventId event, bool is_beside_spans, Error *error) {
  AUTO_FREE Stretch *covered = memory_new(sampled->trace->lanes.count, sizeof *covered);
  for (LaneId lane = 0; lane < sampled->trace->lanes.count; lane++)
    covered[lane] = (Stretch){INT64_MAX, INT64_MIN};
  records_start(&sampled->samples);
  for (const Record *first; (first = records_peek(&sampled->samples));)
    if (!add_series(sampled, first->group, &covered[sampled->series.items[first->group].lane],
                    event, is_beside_spans, error))
      return false;
  return records_check(&sampled->samples, error);
}
