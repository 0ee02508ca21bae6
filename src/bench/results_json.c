#include "bench/results_json.h"

#include <yajl/yajl_tree.h>

enum { VERSION = 1 };

static void write_text(Json *json, const char *key, const char *text) {
  json_string(json_key(json, key), str_from(text));
}

static void write_comparison(Json *json, GaugeId id, const Score *score) {
  write_text(json, "verdict", OUTCOME_NAMES[score->outcome]);
  if (score->outcome == OUTCOME_NEW)
    return;
  json_integer(json_key(json, "base"), runs_value(&score->base));
  json_integer(json_key(json, "noise"),
               runs_compare(&GAUGES[id], &score->base, &score->runs).noise);
  if (score->limit.size)
    json_bool(json_key(json, "exceeds_limit"), score->exceeds_limit);
  if (!score->culprit.function.size)
    return;
  json_string(json_key(json, "function"), score->culprit.function);
  json_string(json_key(json, "file"), score->culprit.file);
  json_integer(json_key(json, "line"), score->culprit.line);
  json_bool(json_key(json, "is_guess"), score->culprit.is_guess);
}

static void write_runs(Json *json, const Runs *runs) {
  json_integer(json_key(json, "runs"), runs->runs);
  json_begin_array(json_key(json, "series"));
  for (uint32_t i = 0; i < runs_series(runs); i++)
    json_integer(json, runs->least[i]);
  json_end_array(json);
  if (!runs->pace_ns)
    return;
  json_integer(json_key(json, "pace_ns"), runs->pace_ns);
  json_integer(json_key(json, "busy_ns"), runs->busy_ns);
}

static void write_score(Json *json, GaugeId id, const Score *score) {
  json_begin_object(json);
  write_text(json, "name", GAUGES[id].name);
  write_text(json, "unit", GAUGES[id].unit);
  json_integer(json_key(json, "value"), runs_value(&score->runs));
  json_integer(json_key(json, "error"), runs_error(&score->runs));
  write_runs(json, &score->runs);
  if (score->round_count > 1) {
    json_begin_array(json_key(json, "rounds"));
    for (uint32_t i = 0; i < score->round_count; i++) {
      json_begin_object(json);
      write_runs(json, &score->rounds[i]);
      json_end_object(json);
    }
    json_end_array(json);
  }
  if (score->outcome)
    write_comparison(json, id, score);
  json_end_object(json);
}

void results_write_json(Json *json, const Results *results) {
  json_integer(json_key(json, "version"), VERSION);
  write_text(json, "name", results->name);
  json_integer(json_key(json, "saved_s"), results->saved_s);
  write_text(json, "commit", results->commit);
  write_text(json, "subject", results->subject);
  json_bool(json_key(json, "has_changes"), results->has_changes);
  write_text(json, "machine", results->machine);
  json_begin_array(json_key(json, "benchmarks"));
  VEC_EACH (result, &results->benchmarks) {
    json_begin_object(json);
    write_text(json, "name", result->name);
    write_text(json, "command", result->command);
    json_begin_array(json_key(json, "measures"));
    for (GaugeId id = 0; id < GAUGE_COUNT; id++)
      if (result->gauges[id].runs.runs)
        write_score(json, id, &result->gauges[id]);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "warnings"));
  VEC_EACH (warning, &results->warnings)
    json_string(json, *warning);
  json_end_array(json);
}

static yajl_val member(yajl_val object, const char *key, yajl_type type) {
  return yajl_tree_get(object, (const char *[]){key, NULL}, type);
}

static const char *read_text(Results *results, yajl_val object, const char *key) {
  yajl_val text = member(object, key, yajl_t_string);
  return str_copy(&results->arena, str_from(text ? text->u.string : NULL)).data;
}

// Returns -1 for anything but a whole number.
static int64_t natural_of(yajl_val number) {
  return YAJL_IS_INTEGER(number) && number->u.number.i >= 0 ? number->u.number.i : -1;
}

static bool read_runs(yajl_val object, Runs *runs) {
  int64_t count = natural_of(member(object, "runs", yajl_t_number));
  yajl_val series = member(object, "series", yajl_t_array);
  *runs = (Runs){.runs = (uint32_t)count,
                 value_max(0, natural_of(member(object, "pace_ns", yajl_t_number))),
                 value_max(0, natural_of(member(object, "busy_ns", yajl_t_number)))};
  bool is_sound =
      count > 0 && count <= INT32_MAX && series && series->u.array.len == runs_series(runs);
  for (uint32_t i = 0; is_sound && i < runs_series(runs); i++)
    is_sound = (runs->least[i] = natural_of(series->u.array.values[i])) >= 0;
  return is_sound;
}

// A measure that only a later release knows is passed over.
static bool read_score(Results *results, Result *result, yajl_val object, Error *error) {
  GaugeId id;
  const char *name = read_text(results, object, "name");
  if (!gauge_find(str_from(name), &id, error))
    return true;
  Score *score = &result->gauges[id];
  yajl_val rounds = member(object, "rounds", yajl_t_array);
  bool is_sound = read_runs(object, &score->runs);
  score->round_count =
      rounds ? (uint32_t)value_min((int64_t)rounds->u.array.len, MOST_KEPT_ROUNDS) : 0;
  for (uint32_t i = 0; i < score->round_count; i++)
    is_sound &= read_runs(rounds->u.array.values[i], &score->rounds[i]);
  return is_sound || error_set(error, "the %s of %s is damaged", name, result->name);
}

static bool read_root(Results *results, yajl_val root, Error *error) {
  int64_t version = natural_of(member(root, "version", yajl_t_number));
  yajl_val benchmarks = member(root, "benchmarks", yajl_t_array);
  if (version > VERSION)
    return error_set(error, "a later release of quern wrote it; upgrade to read it");
  if (version < 1 || !benchmarks)
    return error_set(error, "it is not a baseline");
  results->name = read_text(results, root, "name");
  results->commit = read_text(results, root, "commit");
  results->subject = read_text(results, root, "subject");
  results->machine = read_text(results, root, "machine");
  results->has_changes = member(root, "has_changes", yajl_t_true);
  results->saved_s = natural_of(member(root, "saved_s", yajl_t_number));
  for (size_t i = 0; i < benchmarks->u.array.len; i++) {
    yajl_val object = benchmarks->u.array.values[i];
    yajl_val scores = member(object, "measures", yajl_t_array);
    Result result = {read_text(results, object, "name"),
                     .command = read_text(results, object, "command")};
    for (size_t j = 0; scores && j < scores->u.array.len; j++)
      if (!read_score(results, &result, scores->u.array.values[j], error))
        return false;
    VEC_PUSH(&results->benchmarks, result);
  }
  return true;
}

bool results_read_json(Results *results, const char *text, Error *error) {
  yajl_val root = yajl_tree_parse(text, NULL, 0);
  if (!root)
    return error_set(error, "it is not whole JSON");
  bool is_read = read_root(results, root, error);
  yajl_tree_free(root);
  return is_read;
}
