#include "bench/suite.h"

#include "base/radix.h"
#include "base/str_ends.h"
#include "base/time_units.h"
#include "query/suggest.h"
#include "query/time_choice.h"

#include <glib.h>

enum { USUAL_TIMEOUT_S = 600, MOST_RUNS = 100000, FEWEST_RUNS = 3 };
enum { LONGEST_NAME = 64, MOST_BENCHMARKS = 10000 };

typedef enum {
  KEY_COMMAND,
  KEY_INPUT,
  KEY_SETUP,
  KEY_PREPARE,
  KEY_MEASURES,
  KEY_LIMITS,
  KEY_TIMEOUT,
  KEY_RUNS,
  KEY_WARMUP,
  KEY_COUNT,
} Key;

static const char *const KEYS[KEY_COUNT] = {"command", "input",   "setup", "prepare", "measures",
                                            "limits",  "timeout", "runs",  "warmup"};

const char SUITE_TEMPLATE[] =
    "# Benchmarks for 'quern bench'. Commands run in this file's folder.\n"
    "#\n"
    "#   quern bench --save main      Measure, and keep that as a baseline\n"
    "#   quern bench --against main   Measure, and say what changed and where\n"
    "\n"
    "# Keys before the first [name] hold for every benchmark that does not set them.\n"
    "# A setup here runs once, before all of them.\n"
    "#setup = make\n"
    "\n"
    "# Counts:  instructions, cycles (simulated)\n"
    "# Memory:  allocations, allocated, peak-heap, leaked, temporary, peak-resident\n"
    "# Times:   wall, cpu, off-cpu\n"
    "# Frames:  frame-p50, frame-p95, frame-p99; or frames for all three\n"
    "# Energy:  energy (the whole machine's)\n"
    "measures = instructions, wall\n"
    "\n"
    "# With --against, the exit status is 1 if a measure rises by more than its limit.\n"
    "limits = instructions=1%\n"
    "\n"
    "[example]\n"
    "# As in a shell. Its output is thrown away, and any status but 0 is an error.\n"
    "command = sort " SUITE_FILE "\n"
    "\n"
    "# A file for its standard input.\n"
    "#input = data/large.txt\n"
    "\n"
    "# Not measured: the first runs once, and the second before every run.\n"
    "#setup = ./make-data data/large.txt\n"
    "#prepare = rm -f cache.db\n"
    "\n"
    "# For each run.\n"
    "#timeout = 600s\n"
    "\n"
    "# For times. Without 'runs', there are as many as a clear verdict needs.\n"
    "#warmup = 1\n"
    "#runs = 20\n";

Benchmark benchmark_new(const char *name) {
  return (Benchmark){name, .timeout_ns = (int64_t)USUAL_TIMEOUT_S * NS_PER_S, .warmup = 1};
}

static bool find_key(Str name, Key *key, Error *error) {
  Suggestions suggestions = {.wanted = name};
  for (*key = 0; *key < KEY_COUNT; ++*key) {
    if (str_equal(name, str_from(KEYS[*key])))
      return true;
    suggest_offer(&suggestions, str_from(KEYS[*key]), str_from(KEYS[*key]));
  }
  AUTO_ARENA Arena arena = {0};
  return error_set(error, "no key is named '%.*s'; %s", STR_ARGS(name),
                   suggest_text(&arena, &suggestions,
                                "there are command, input, setup, prepare, measures, limits, "
                                "timeout, runs and warmup"));
}

// Each ends with its percent sign, so spaces may stand anywhere.
static bool add_limits(Benchmark *benchmark, Str list, Error *error) {
  for (Str first; gauges_next_item(&list, &first);) {
    const char *end = list.data + list.size;
    const char *sign = memchr(first.data, '%', (size_t)(end - first.data));
    const char *rest = sign ? sign + 1 : end;
    Limit limit;
    GaugeId id;
    if (!limit_parse((Str){first.data, (size_t)(rest - first.data)}, &limit, error) ||
        !gauge_find(limit.name, &id, error))
      return false;
    benchmark->limits[id] = limit;
    list = (Str){rest, (size_t)(end - rest)};
  }
  return true;
}

static bool read_count(Key key, Str value, uint32_t least, uint32_t *count, Error *error) {
  guint64 number;
  if (!g_ascii_string_to_unsigned(value.data, DECIMAL, least, MOST_RUNS, &number, NULL))
    return error_set(error, "%s takes a number from %u to %d, not '%s'", KEYS[key], least,
                     MOST_RUNS, value.data);
  *count = (uint32_t)number;
  return true;
}

bool benchmark_set(Benchmark *benchmark, Str name, Str value, Error *error) {
  const char **texts[] = {&benchmark->command, &benchmark->input, &benchmark->setup,
                          &benchmark->prepare};
  Key key;
  if (!find_key(name, &key, error))
    return false;
  switch (key) {
  case KEY_MEASURES:
    return gauges_parse(value, &benchmark->gauges, error);
  case KEY_LIMITS:
    return add_limits(benchmark, value, error);
  case KEY_TIMEOUT:
    return (time_choice_parse(value.data, &benchmark->timeout_ns) && benchmark->timeout_ns > 0) ||
           error_set(error, "timeout takes a time such as 90, 1.5s or 200ms, not '%s'", value.data);
  case KEY_RUNS:
    return read_count(key, value, FEWEST_RUNS, &benchmark->runs, error);
  case KEY_WARMUP:
    return read_count(key, value, 0, &benchmark->warmup, error);
  default:
    *texts[key] = value.size ? value.data : NULL;
    return true;
  }
}

void benchmark_complete(Benchmark *benchmark) {
  if (!benchmark->gauges)
    benchmark->gauges = 1U << GAUGE_INSTRUCTIONS | 1U << GAUGE_WALL;
  for (GaugeId id = 0; id < GAUGE_COUNT; id++)
    benchmark->gauges |= (GaugeSet)(benchmark->limits[id].name.size > 0) << id;
}

char *suite_find(void) {
  for (char *folder = g_get_current_dir();;) {
    g_autofree char *own = folder;
    g_autofree char *path = g_build_filename(own, SUITE_FILE, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
    if (!strcmp(own, "/"))
      return NULL;
    folder = g_path_get_dirname(own);
  }
}

typedef struct {
  Suite *suite;
  Input *input;
  Benchmark defaults, *current;
  uint64_t heading_line;
  uint64_t key_lines[KEY_COUNT]; // Within the current section.
} Reader;

static bool end_section(const Reader *reader, Error *error) {
  return reader->current == &reader->defaults || reader->current->command ||
         error_set(error, "%s: line %ju: [%s] has no command", input_name(reader->input),
                   (uintmax_t)reader->heading_line, reader->current->name);
}

// A command keeps its "#", which is the shell's to judge.
static Str drop_comment(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if ((text.data[i] == '#' || text.data[i] == ';') && (!i || str_is_space(text.data[i - 1])))
      return str_trim((Str){text.data, i});
  return text;
}

static bool begin_section(Reader *reader, Str line, Error *error) {
  Suite *suite = reader->suite;
  Str name = drop_comment((Str){line.data + 1, line.size - 1});
  if (!str_take_suffix(&name, STR("]")) || !(name = str_trim(name)).size)
    return error_set(error, "a benchmark begins with its name in brackets, as in [parse]");
  if (name.size > LONGEST_NAME || !g_utf8_validate(name.data, (gssize)name.size, NULL))
    return error_set(error, "a name may have %d bytes of UTF-8", LONGEST_NAME);
  if (suite->benchmarks.count == MOST_BENCHMARKS)
    return error_set(error, "a file may have %d benchmarks", MOST_BENCHMARKS);
  VEC_EACH (benchmark, &suite->benchmarks)
    if (str_equal(str_from(benchmark->name), name))
      return error_set(error, "there is already a benchmark named %s", benchmark->name);
  Benchmark benchmark = reader->defaults;
  benchmark.name = str_copy(&suite->arena, name).data;
  benchmark.setup = NULL;
  size_t index = VEC_PUSH(&suite->benchmarks, benchmark);
  reader->current = &suite->benchmarks.items[index];
  reader->heading_line = input_line_number(reader->input);
  memset(reader->key_lines, 0, sizeof reader->key_lines);
  return true;
}

static bool read_setting(Reader *reader, Str line, Error *error) {
  const char *equals = memchr(line.data, '=', line.size);
  if (!equals)
    return error_set(error, "expected KEY = VALUE, or a benchmark's name in brackets");
  Str name = str_trim((Str){line.data, (size_t)(equals - line.data)});
  Str value = str_trim((Str){equals + 1, (size_t)(line.data + line.size - equals - 1)});
  Key key;
  if (!find_key(name, &key, error))
    return false;
  if (reader->key_lines[key])
    return error_set(error, "%s is already set on line %ju", KEYS[key],
                     (uintmax_t)reader->key_lines[key]);
  reader->key_lines[key] = input_line_number(reader->input);
  if (key == KEY_MEASURES)
    reader->current->gauges = 0;
  if (key == KEY_LIMITS)
    memset(reader->current->limits, 0, sizeof reader->current->limits);
  bool is_command = key == KEY_COMMAND || key == KEY_SETUP || key == KEY_PREPARE;
  value = str_copy(&reader->suite->arena, is_command ? value : drop_comment(value));
  return benchmark_set(reader->current, name, value, error);
}

bool suite_read(Suite *suite, Input *input, Error *error) {
  Reader reader = {suite, input, benchmark_new(NULL), .current = &reader.defaults};
  for (Str line; input_next_line(input, &line);) {
    line = str_trim(line);
    if (!drop_comment(line).size)
      continue;
    if (*line.data == '[' && !end_section(&reader, error))
      return false;
    Error cause;
    bool is_read = memchr(line.data, '\0', line.size) || memchr(line.data, '\r', line.size)
                       ? error_set(&cause, "the line holds a NUL or a lone carriage return")
                   : *line.data == '[' ? begin_section(&reader, line, &cause)
                                       : read_setting(&reader, line, &cause);
    if (!is_read)
      return input_fail(input, error, "%s", cause.message);
  }
  suite->setup = reader.defaults.setup;
  return input_check(input, error) && end_section(&reader, error) &&
         (suite->benchmarks.count ||
          error_set(error,
                    "%s has no benchmark; one begins with its name in brackets, as in [parse]",
                    input_name(input)));
}

void suite_free(Suite *suite) {
  VEC_FREE(&suite->benchmarks);
  arena_free(&suite->arena);
}
