#include "api/reply.h"

#include "analysis/frames.h"
#include "api/sides.h"
#include "base/amount.h"
#include "base/radix.h"
#include "query/data_rows.h"
#include "query/loop_rows.h"
#include "query/site_rows.h"

#include <inttypes.h>
#include <math.h>

enum { PERCENT_DECIMALS = 4, PERCENT_SCALE = 1000000 };

static void write_exact(Json *json, int64_t value, uint32_t decimals) {
  json_string(json, str_from(decimal_plain(value, decimals).text));
}

static void write_percent(Json *json, int64_t part, int64_t whole) {
  const double largest = 0x1p52;
  double scaled = (double)part / (double)whole * PERCENT_SCALE;
  json_decimal(json, llround(fmax(-largest, fmin(largest, scaled))), PERCENT_DECIMALS);
}

// A time or a size, rounded and with its unit.
static void write_amount(const Query *query, const char *key, int64_t value, uint32_t decimals,
                         Str unit) {
  if (amount_has_scale(unit))
    reply_text(query, key, str_from(amount_text(value, decimals, unit).text));
}

void reply_plain_figure(const Query *query, const char *key, int64_t value, uint32_t decimals,
                        Str unit, int64_t whole) {
  json_begin_object(json_key(query->json, key));
  write_exact(json_key(query->json, "value"), value, decimals);
  write_amount(query, "text", value, decimals, unit);
  if (whole)
    write_percent(json_key(query->json, "percent"), value, whole);
  json_end_object(query->json);
}

void reply_time(const Query *query, const char *key, int64_t time_ns, int64_t whole_ns) {
  reply_plain_figure(query, key, time_ns, 0, STR("ns"), whole_ns);
}

static void write_error(const Query *query, const Measure *measure, const int64_t *values) {
  const Graph *all = &query->whole_profile->graph;
  const Graph *graph = query->whole == all->total ? all : query->graph;
  int64_t error = uncertainty_of_measure(&graph->sampling, measure, values);
  int64_t whole = measure_value(measure, query->whole);
  if (uncertainty_matters(error, measure_value(measure, values), whole))
    reply_plain_figure(query, "error", error, measure_decimals(measure), measure->unit, whole);
}

static void write_value(const Query *query, const Measure *measure, int64_t value, bool is_defined,
                        const int64_t *wholes) {
  int64_t whole = measure_value(measure, wholes);
  if (is_defined)
    write_exact(json_key(query->json, "value"), value, measure_decimals(measure));
  write_amount(query, "text", value, measure_decimals(measure), measure->unit);
  if (whole && !measure_is_ratio(measure))
    write_percent(json_key(query->json, "percent"), value, whole);
}

// Its share is of the base's whole, so that the functions' shares add up to the total's change.
static void write_change(const Query *query, const Measure *measure, const int64_t *values) {
  const int64_t *sides[] = {sides_base_values(query, values), values};
  const int64_t *wholes[] = {sides_base_values(query, query->whole), query->whole};
  bool is_defined = true;
  EACH_SIDE (side) {
    json_begin_object(json_key(query->json, side == SIDE_BASE ? "base" : "new"));
    write_value(query, measure, measure_value(measure, sides[side]),
                measure_is_defined(measure, sides[side]), wholes[side]);
    json_end_object(query->json);
    is_defined &= measure_is_defined(measure, sides[side]);
  }
  write_value(
      query, measure,
      value_difference(measure_value(measure, values), measure_value(measure, sides[SIDE_BASE])),
      is_defined, wholes[SIDE_BASE]);
  reply_flag(query, "noise", sides_is_noise(query, measure, values));
}

void reply_figure(const Query *query, const Measure *measure, const int64_t *values,
                  bool is_estimate) {
  json_begin_object(query->json);
  if (query->host->base)
    write_change(query, measure, values);
  else
    write_value(query, measure, measure_value(measure, values), measure_is_defined(measure, values),
                query->whole);
  reply_flag(query, "estimate", is_estimate);
  if (!query->host->base)
    write_error(query, measure, values);
  json_end_object(query->json);
}

void reply_cost(const Query *query, const char *key, const int64_t *values, bool is_estimate) {
  json_begin_array(json_key(query->json, key));
  for (size_t i = 0; i < query->shown_count; i++)
    reply_figure(query, query->shown[i], values, is_estimate);
  json_end_array(query->json);
}

void reply_count(const Query *query, const char *key, int64_t count) {
  if (count != CALLS_UNKNOWN)
    write_exact(json_key(query->json, key), count, 0);
}

void reply_text(const Query *query, const char *key, Str text) {
  if (text.size)
    json_string(json_key(query->json, key), text);
}

void reply_flag(const Query *query, const char *key, bool is_set) {
  if (is_set)
    json_bool(json_key(query->json, key), true);
}

void reply_name(const Query *query, const Row *row) {
  if (row->names_function)
    reply_text(query, "key", str_from(subject_key(row).text));
  json_string(json_key(query->json, "name"), row->name);
  if (!str_equal(row->name, row->full_name))
    reply_text(query, "full_name", row->full_name);
  reply_text(query, "object", row->object);
  reply_text(query, "file", row->file);
  if (row->line)
    json_integer(json_key(query->json, "line"), row->line);
  reply_flag(query, "inlined", row->is_inlined);
  ThreadState cause = row->names_function && !row->inlined
                          ? lanes_state_of_cause(query->graph->profile, row->function)
                          : STATE_COUNT;
  if (cause != STATE_COUNT)
    reply_text(query, "cause", str_from(STATE_NAMES[cause]));
  reply_flag(query, "selected", subject_holds(query->subject, row));
}

// Recursive calls carry no cost, so they do not thin out the others'.
static void write_cost_per_call(const Query *query, const Row *row) {
  enum { LEAST_WHOLE = 100, MOST_DECIMALS = 18 };
  int64_t calls = row_outermost_calls(row);
  if (calls <= 0)
    return;
  __int128 cost = measure_value(query->shown[0], row->inclusive);
  uint32_t decimals = measure_decimals(query->shown[0]);
  if (value_magnitude((int64_t)(cost / calls)) < LEAST_WHOLE && decimals < MOST_DECIMALS) {
    cost *= DECIMAL;
    decimals++;
  }
  int64_t rounded = (int64_t)((cost + (cost < 0 ? -calls : calls) / 2) / calls);
  write_exact(json_key(query->json, "per_call"), rounded, decimals);
  write_amount(query, "per_call_text", rounded, decimals, query->shown[0]->unit);
}

static void write_tenths(const Query *query, const char *key, int64_t tenths) {
  enum { TENTHS = 10, LEAST_WHOLE = 100 * TENTHS };
  if (tenths >= LEAST_WHOLE)
    write_exact(json_key(query->json, key), (tenths + TENTHS / 2) / TENTHS, 0);
  else if (tenths >= 0)
    write_exact(json_key(query->json, key), tenths, 1);
}

static void write_loop(const Query *query, const Row *row) {
  const LoopFacts *facts = row->loop;
  const Loop *loop = facts->loop;
  Json *json = query->json;
  json_begin_object(json_key(json, "loop"));
  json_integer(json_key(json, "depth"), loop->depth);
  json_integer(json_key(json, "level"), facts->level);
  json_integer(json_key(json, "first_line"), facts->first_line);
  json_integer(json_key(json, "last_line"), facts->last_line);
  reply_count(query, "entries", loop->entries);
  reply_count(query, "iterations", loop->iterations);
  write_tenths(query, "trips", loop_trip_tenths(loop));
  write_tenths(query, "vector_percent", loop_vector_tenths(loop));
  reply_flag(query, "irreducible", loop->is_irreducible);
  reply_text(query, "host", facts->host);
  reply_text(query, "source", source_text_trimmed(query->host->source, row->file_id, row->line));
  if (loop->address) {
    reply_text(query, "header", str_format(query->arena, "0x%" PRIx64, loop->address));
    reply_text(
        query, "header_id",
        str_format(query->arena, "%" PRIx64 ".%" PRIx32 ".0", loop->address, loop->function));
  }
  if (facts->origin.name.size) {
    json_begin_object(json_key(json, "inlined_from"));
    reply_name(query, &facts->origin);
    json_end_object(json);
  }
  json_end_object(json);
}

static void write_site(const Query *query, const Row *row) {
  const Profile *profile = query->graph->profile;
  BlockTally tally = heap_site_tally(profile, row->site);
  json_begin_object(json_key(query->json, "site"));
  for (size_t i = 0; i < SITE_EVENT_COUNT; i++) {
    const Measure *measure = formula_find(&query->measures, str_from(SITE_EVENTS[i]));
    if (measure) {
      json_key(query->json, SITE_EVENTS[i]);
      reply_figure(query, measure, row->self, false);
    }
  }
  reply_text(query, "size", site_size_text(query->arena, row->site));
  reply_text(query, "life", site_life_text(query->arena, &tally));
  json_end_object(query->json);
}

void reply_row(const Query *query, const Row *row) {
  reply_name(query, row);
  if (row->self)
    reply_cost(query, "self", row->self, row->estimates & ESTIMATE_SELF);
  reply_cost(query, "inclusive", row->inclusive, row->estimates & ESTIMATE_INCLUSIVE);
  reply_count(query, "calls", row->calls);
  const Base *base = query->host->base;
  if (base && base->calls && row->self == graph_self(query->graph, row->function))
    reply_count(query, "base_calls", base->calls[row->function]);
  if (row->recursive_calls)
    reply_count(query, "recursive_calls", row->recursive_calls);
  reply_flag(query, "recursive", row->recurses);
  write_cost_per_call(query, row);
  if (row->loop)
    write_loop(query, row);
  if (row->site)
    write_site(query, row);
  if (row->datum) {
    reply_text(query, "kind", data_kind_name(row->datum));
    reply_text(query, "size", data_describe_size(query->arena, row->datum));
  }
}

void reply_stack(const Query *query, Lens *lens, StackId stack, LocationId location, size_t most) {
  const Profile *profile = lens->graph.profile;
  const bool *own = lens_own_functions(lens);
  bool has_own = false;
  int64_t more = 0;
  json_begin_array(json_key(query->json, "frames"));
  for (size_t depth = 0; stack; depth++) {
    const Stack *frame = &profile->stacks.items[stack];
    bool is_first_own =
        !has_own && own[frame->function] && !profile_is_state(profile, frame->function);
    has_own |= is_first_own;
    if (depth < most || is_first_own) {
      Row row = row_of_function(&lens->graph, frame->function);
      Frame place = frame_outermost(profile, &profile->locations.items[location]);
      if (place.line) {
        row.file = profile_string(profile, place.file);
        row.line = place.line;
      }
      json_begin_object(query->json);
      reply_name(query, &row);
      reply_flag(query, "own", is_first_own);
      json_end_object(query->json);
    } else {
      more++;
    }
    location = frame->site;
    stack = frame->parent;
  }
  json_end_array(query->json);
  if (more)
    json_integer(json_key(query->json, "more"), more);
}

void reply_site(const Query *query, const Profile *profile, const StackSite *site, StackId stack) {
  const OwnPlace *place = &site->place;
  if (place->function) {
    Row row = place->inlined ? row_of_inline(&query->whole_profile->graph, place->inlined)
                             : row_of_function(query->graph,
                                               profile->locations.items[place->location].function);
    row.file = profile_string(profile, place->file);
    row.line = place->line;
    json_begin_object(json_key(query->json, "place"));
    reply_name(query, &row);
    json_end_object(query->json);
  }
  reply_text(query, "callee", profile_string(profile, site->callee));
  ThreadState state = lanes_state_of_cause(profile, profile->stacks.items[stack].function);
  if (stack)
    reply_text(query, "state", str_from(STATE_NAMES[state == STATE_COUNT ? STATE_RUNNING : state]));
}
