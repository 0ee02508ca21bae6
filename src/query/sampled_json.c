#include "query/sampled_json.h"

static void write_errors(Json *json, const Graph *graph, const char *key, const int64_t *values) {
  json_begin_object(json_key(json, key));
  for (EventId id = 0; id < graph->width; id++) {
    const Event *event = &graph->profile->events.items[id];
    if (uncertainty_applies(&graph->sampling, id))
      json_decimal(json_key_str(json, profile_string(graph->profile, event->name)),
                   uncertainty_of_event(&graph->sampling, id, values), event->decimals);
  }
  json_end_object(json);
}

void sampled_json_write_errors(Json *json, const Graph *graph, const int64_t *self,
                               const int64_t *inclusive) {
  if (!graph->sampling.exists)
    return;
  json_begin_object(json_key(json, "uncertainty"));
  if (self)
    write_errors(json, graph, "self", self);
  write_errors(json, graph, "inclusive", inclusive);
  json_end_object(json);
}

static void write_rate(Json *json, const Measure *rate, const int64_t *values) {
  if (measure_is_defined(rate, values))
    json_decimal(json, measure_value(rate, values), RATIO_DECIMALS);
  else
    json_null(json);
}

static void write_rates(Json *json, Rates rates, const char *key, const int64_t *values) {
  json_begin_object(json_key(json, key));
  for (const Measure *rate = rates.items; rate < rates.items + rates.count; rate++)
    write_rate(json_key_str(json, rate->name), rate, values);
  json_end_object(json);
}

void sampled_json_write_rates(Json *json, Rates rates, const int64_t *self,
                              const int64_t *inclusive) {
  if (!rates.count)
    return;
  json_begin_object(json_key(json, "rates"));
  if (self)
    write_rates(json, rates, "self", self);
  write_rates(json, rates, "inclusive", inclusive);
  json_end_object(json);
}

void sampled_json_write_totals(Json *json, const Graph *graph) {
  const Profile *profile = graph->profile;
  if (profile->method)
    json_string(json_key(json, "method"), profile_string(profile, profile->method));
  if (profile->processor_count)
    json_integer(json_key(json, "processors"), profile->processor_count);
  AUTO_ARENA Arena arena = {0};
  Rates rates = counter_rates(&arena, profile);
  if (!rates.count)
    return;
  json_begin_array(json_key(json, "rates"));
  for (const Measure *rate = rates.items; rate < rates.items + rates.count; rate++) {
    json_begin_object(json);
    json_string(json_key(json, "name"), rate->name);
    json_string(json_key(json, "unit"), rate->unit);
    write_rate(json_key(json, "total"), rate, graph->total);
    json_string(json_key(json, "formula"), rate->formula);
    json_end_object(json);
  }
  json_end_array(json);
}
