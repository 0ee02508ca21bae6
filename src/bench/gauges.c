#include "bench/gauges.h"

#include "base/str_ends.h"
#include "query/suggest.h"

#define COUNTED(name, unit, method, event)                                                         \
  { name, unit, method, event, method, .least_share = 0.001 }
#define FRAMES(percent)                                                                            \
  { "frame-p" #percent, "ns", METHOD_SAMPLE, "wall_ns", METHOD_SAMPLE, 0.05, 100000, percent }

const Gauge GAUGES[GAUGE_COUNT] = {
    COUNTED("instructions", "", METHOD_COUNT, "Ir"),
    COUNTED("cycles", "", METHOD_COUNT, "CEst"),
    COUNTED("allocations", "", METHOD_HEAP, "allocations"),
    COUNTED("allocated", "bytes", METHOD_HEAP, "allocated_bytes"),
    COUNTED("peak-heap", "bytes", METHOD_HEAP, "peak_bytes"),
    COUNTED("leaked", "bytes", METHOD_HEAP, "leaked_bytes"),
    COUNTED("temporary", "", METHOD_HEAP, "temporary"),
    {"peak-resident", "bytes", METHOD_NATIVE, "peak_bytes", METHOD_HEAP, 0.02,
     .least_change = 512 << 10},
    {"wall", "ns", METHOD_NATIVE, "wall_ns", METHOD_SAMPLE, 0.04, .least_change = 300000},
    {"cpu", "ns", METHOD_NATIVE, "cpu_ns", METHOD_SAMPLE, 0.04, .least_change = 300000},
    {"off-cpu", "ns", METHOD_SAMPLE, "off_cpu_ns", METHOD_SAMPLE, 0.04, .least_change = 2000000},
    {"energy", "microjoules", METHOD_NATIVE, "cpu_ns", METHOD_SAMPLE, 0.05, .least_change = 50000},
    FRAMES(50),
    FRAMES(95),
    FRAMES(99),
};

const char *const METHOD_NAMES[METHOD_TOTAL] = {NULL, "count", "heap", "sample"};

bool gauge_find(Str name, GaugeId *id, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Suggestions suggestions = {.wanted = name};
  Str all = STR("there are");
  for (*id = 0; *id < GAUGE_COUNT; ++*id) {
    Str own = str_from(GAUGES[*id].name);
    if (str_equal(name, own) || str_equal(name, str_from(GAUGES[*id].event)))
      return true;
    suggest_offer(&suggestions, own, own);
    all = str_format(&arena, "%s%s %s", all.data, *id ? "," : "", own.data);
  }
  return error_set(error, "no measure is named '%.*s'; %s", STR_ARGS(name),
                   suggest_text(&arena, &suggestions, all.data));
}

static bool is_separator(char c) {
  return c == ',' || str_is_space(c);
}

bool gauges_next_item(Str *list, Str *item) {
  while (list->size && is_separator(*list->data))
    *list = (Str){list->data + 1, list->size - 1};
  *item = (Str){list->data, 0};
  while (item->size < list->size && !is_separator(list->data[item->size]))
    item->size++;
  *list = (Str){list->data + item->size, list->size - item->size};
  return item->size;
}

static GaugeSet range(GaugeId first, GaugeId last) {
  return (2U << last) - (1U << first);
}

bool gauges_parse(Str list, GaugeSet *set, Error *error) {
  GaugeSet named = 0;
  for (Str name; gauges_next_item(&list, &name);) {
    GaugeId id;
    if (str_equal(name, STR("heap")))
      named |= range(GAUGE_ALLOCATIONS, GAUGE_TEMPORARY);
    else if (str_equal(name, STR("time")))
      named |= range(GAUGE_WALL, GAUGE_OFF_CPU);
    else if (str_equal(name, STR("frames")))
      named |= range(GAUGE_FRAME_P50, GAUGE_FRAME_P99);
    else if (gauge_find(name, &id, error))
      named |= range(id, id);
    else
      return false;
  }
  *set |= named;
  return named || error_set(error, "name a measure, such as instructions or wall");
}
