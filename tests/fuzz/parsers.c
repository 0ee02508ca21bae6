#include "parsers.h"

#include "base/memory.h"
#include "formats/input.h"
#include "query/formula.h"
#include "symbols/demangle.h"
#include "symbols/jitdump.h"
#include "symbols/perf_map.h"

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
  Str name = demangle_shorten(&arena, data);
  if (data.size && !str_copy(&arena, name).size)
    harness_fault("a name is shortened to nothing");
}

enum { QUERY_COUNT = 8, FIRST_ADDRESS = 0x1000, ADDRESS_STEP = 0x38, TIME_STEP = 3 };

static void make_queries(JitQuery queries[QUERY_COUNT]) {
  for (uint64_t i = 0; i < QUERY_COUNT; i++)
    queries[i] = (JitQuery){.address = FIRST_ADDRESS + i * ADDRESS_STEP,
                            .time_ns = i * TIME_STEP,
                            .time_ticks = (QUERY_COUNT - i) * TIME_STEP};
}

static bool is_answered(const JitQuery *query) {
  if (query->range.size && query->address - query->range.start >= query->range.size)
    harness_fault("an address lies outside the code that was found for it");
  return query->range.size;
}

void fuzz_perf_map(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_ARENA Arena arena = {0};
  JitQuery queries[QUERY_COUNT];
  make_queries(queries);
  FILE *map = fopen(file.path, "re");
  perf_map_find(map, 0, queries, QUERY_COUNT);
  for (size_t i = 0; i < QUERY_COUNT; i++)
    if (is_answered(&queries[i]))
      perf_map_name(map, &queries[i].range, &arena);
  fclose(map);
}

void fuzz_jitdump(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_ARENA Arena arena = {0};
  JitQuery queries[QUERY_COUNT];
  make_queries(queries);
  const uint64_t fork_time = 20;
  Jitdump dump = {file.descriptor, .process_id = 1, .until_ns = fork_time,
                  .until_ticks = fork_time};
  jitdump_find(&dump, 0, queries, QUERY_COUNT);
  for (size_t i = 0; i < QUERY_COUNT; i++) {
    if (!is_answered(&queries[i]))
      continue;
    jitdump_code(&dump, &queries[i].range, &arena);
    JitLines lines = jitdump_lines(&dump, &queries[i].range, &arena);
    VEC_FREE(&lines);
  }
}
