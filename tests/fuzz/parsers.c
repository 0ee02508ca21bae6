#include "parsers.h"

#include "base/memory.h"
#include "bench/results_json.h"
#include "bench/suite.h"
#include "formats/heap/suppressions.h"
#include "formats/input.h"
#include "formats/stack_rows.h"
#include "model/validate.h"
#include "query/formula.h"
#include "record/qml/dialogue.h"
#include "record/sensors/drm_usage.h"
#include "symbols/foreign_names.h"
#include "symbols/short_name.h"

#include <string.h>

void fuzz_input(const Target *target, Str data) {
  (void)target;
  const uint64_t enough_bytes = 1 << 20; // A small file may unpack to gigabytes.
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  Error error;
  Input *input = input_open(file.path, NULL, &error);
  if (!input)
    return;
  for (Str line; input_offset(input) < enough_bytes && input_next_line(input, &line);)
    if (line.data[line.size] || memchr(line.data, '\n', line.size))
      harness_fault("a line does not end where it should");
  input_close(input);
}

// A definition on each line.
void fuzz_formula(const Target *target, Str data) {
  (void)target;
  const char *const names[] = {"Ir", "Dr", "wall_ns"};
  const int64_t totals[COUNT_OF(names)] = {1000000007, 0, INT64_MAX / 1024};
  AUTO_ARENA Arena arena = {0};
  AUTO_PROFILE Profile *profile = profile_new();
  AUTO_VEC Measures measures = {0};
  for (EventId event = 0; event < COUNT_OF(names); event++) {
    StringId name = profile_intern(profile, str_from(names[event]));
    VEC_PUSH(&profile->events, (Event){.name = name, .decimals = event});
    VEC_PUSH(&measures, measure_of_event(&arena, profile, event));
  }
  Error error;
  for (Str line; str_next_line(&data, &line);)
    if (formula_define(&arena, str_copy(&arena, line), totals, &measures, &error))
      measure_value(&measures.items[measures.count - 1], totals);
}

void fuzz_names(const Target *target, Str data) {
  (void)target;
  AUTO_ARENA Arena arena = {0};
  Str name = short_name(&arena, data);
  if (data.size && !str_copy(&arena, name).size)
    harness_fault("a name is shortened to nothing");
  FunctionNames names = foreign_names(&arena, data);
  str_copy(&arena, names.name);
  str_copy(&arena, names.full_name);
}

// The patterns are tried on one leak, whose function has the whole input for a name.
void fuzz_suppressions(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Suppressions patterns = {0};
  Error error;
  if (!suppressions_read(file.path, &arena, &patterns, &error))
    return;
  AUTO_PROFILE Profile *profile = profile_new();
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  StackPlace place = {0};
  stack_rows_push(rows, &place, &(NamedFrame){.name = data}, &error);
  VEC_PUSH(&profile->moments, (Moment){0});
  VEC_PUSH(&profile->block_groups,
           (BlockGroup){1, 1, .stack = place.stack, place.location, BLOCKS_LEAKED});
  suppressions_apply(profile, patterns.items, patterns.count);
  if (profile->moments.items->suppressed_bytes > 1)
    harness_fault("more is suppressed than was leaked");
}

// As a file of benchmarks, and as a baseline's results.
void fuzz_bench(const Target *target, Str data) {
  (void)target;
  Error error;
  AUTO_SUITE Suite suite = {0};
  AUTO_INPUT Input *input = input_open_bytes("fuzz", data, NULL, &error);
  if (input && suite_read(&suite, input, &error) && !suite.benchmarks.items->command)
    harness_fault("a benchmark has no command");
  AUTO_RESULTS Results results = {0};
  if (!results_read_json(&results, str_copy(&results.arena, data).data, &error))
    return;
  VEC_EACH (result, &results.benchmarks)
    for (GaugeId id = 0; id < GAUGE_COUNT; id++)
      if (runs_compare(&GAUGES[id], &result->gauges[id].runs, &result->gauges[0].runs).noise < 0)
        harness_fault("an interval is negative");
}

// Its halves are two readings of one descriptor.
void fuzz_fdinfo(const Target *target, Str data) {
  (void)target;
  DrmUsage before, now;
  if (!drm_usage_parse((Str){data.data, data.size / 2}, &before) || !drm_usage_parse(data, &now))
    return;
  for (size_t i = 0; i < before.engine_count; i++) {
    double share = drm_engine_advance(&now.engines[i], &before.engines[i], (int64_t)data.size);
    if (share < 0 || share > 1)
      harness_fault("an engine is busy for a share of %g", share);
  }
}

// It comes in two pieces, as it may from a socket.
void fuzz_qml_protocol(const Target *target, Str data) {
  (void)target;
  AUTO_PROFILE Profile *profile = profile_new();
  QmlProfile whole;
  qml_profile_init(&whole, profile);
  Dialogue dialogue = qml_dialogue_new(qml_trace_new(&whole, 0, STR("")), 0);
  Error error;
  size_t half = data.size / 2;
  if (qml_dialogue_take(&dialogue, (Str){data.data, half}, &error))
    qml_dialogue_take(&dialogue, (Str){data.data + half, data.size - half}, &error);
  if (qml_events_finish(&dialogue.events, &error)) {
    qml_profile_finish(&whole);
    if (!profile_validate(profile, &error) && !strstr(error.message, "64 bits"))
      harness_fault("the recorder made an invalid profile: %s", error.message);
  }
  qml_dialogue_free(&dialogue);
  qml_profile_free(&whole);
}
