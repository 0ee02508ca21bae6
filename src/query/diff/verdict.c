#include "query/diff/verdict.h"

#include "query/answer_json.h"

static const char *const SIDE_KEYS[SIDE_COUNT] = {"base", "new"};

bool verdict_exceeds(const DiffVerdict *verdict, const Limit *limit) {
  const Comparison *comparison = verdict->comparison;
  Difference total =
      comparison_total(comparison, common_events_named(comparison->events, limit->name));
  return limit_is_exceeded(limit, total.of[SIDE_BASE], total.of[SIDE_NEW]);
}

static void write_change(Json *json, const CommonEvent *event, Difference difference) {
  json_decimal(json_key(json, "change"), difference_change(difference), event->decimals);
  if (!difference.noise)
    return;
  json_decimal(json_key(json, "noise"), difference.noise, event->decimals);
  json_bool(json_key(json, "significant"), difference_is_clear(difference));
}

static void write_events(Json *json, const Comparison *comparison) {
  json_begin_array(json_key(json, "events"));
  for (size_t i = 0; i < comparison->events.count; i++) {
    const CommonEvent *event = &comparison->events.items[i];
    Difference total = comparison_total(comparison, event);
    json_begin_object(json);
    json_string(json_key(json, "name"), event->name);
    json_string(json_key(json, "unit"), event->unit);
    EACH_SIDE (side)
      json_decimal(json_key(json, SIDE_KEYS[side]), total.of[side], event->decimals);
    write_change(json, event, total);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_changes(Json *json, const DiffVerdict *verdict, Breakdown breakdown, size_t top) {
  Changes changes = breakdown == BY_LINE ? verdict->lines : verdict->functions;
  json_begin_array(json_key(json, breakdown == BY_LINE ? "lines" : "functions"));
  for (const Change *change = changes.items; change < changes.items + changes.count && top--;
       change++) {
    json_begin_object(json);
    json_string(json_key(json, "name"), change_row(change)->name);
    EACH_SIDE (side) {
      json_key(json, SIDE_KEYS[side]);
      if (change->rows[side])
        answer_row(json, verdict->comparison->graphs[side], breakdown, change->rows[side]);
      else
        json_null(json);
    }
    write_change(json, verdict->event,
                 comparison_self(verdict->comparison, change, verdict->event));
    if (change->inlining)
      json_integer(json_key(json, "inlining"), change->inlining - verdict->inlinings.items);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_inlinings(Json *json, const DiffVerdict *verdict) {
  json_begin_array(json_key(json, "inlining"));
  for (size_t i = 0; i < verdict->inlinings.count; i++) {
    const Inlining *inlining = &verdict->inlinings.items[i];
    json_begin_object(json);
    json_string(json_key(json, "function"), inlining->callee->name);
    json_string(json_key(json, "host"), inlining->host->name);
    json_string(json_key(json, "inlined_in"), str_from(SIDE_KEYS[inlining->inlined_in]));
    json_bool(json_key(json, "proven"), inlining->is_proven);
    json_decimal(json_key(json, "moved"), inlining->moved, verdict->event->decimals);
    json_decimal(json_key(json, "change"), inlining->change, verdict->event->decimals);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_limits(Json *json, const DiffVerdict *verdict) {
  enum { MILLIONTHS = 6 };
  json_begin_array(json_key(json, "limits"));
  for (const Limit *limit = verdict->limits; limit < verdict->limits + verdict->limit_count;
       limit++) {
    json_begin_object(json);
    json_string(json_key(json, "event"), limit->name);
    json_decimal(json_key(json, "percent"), limit->millionths, MILLIONTHS);
    json_bool(json_key(json, "exceeded"), verdict_exceeds(verdict, limit));
    json_end_object(json);
  }
  json_end_array(json);
}

void verdict_write_json(Json *json, const DiffVerdict *verdict, size_t top) {
  json_begin_object(json);
  write_events(json, verdict->comparison);
  write_changes(json, verdict, BY_FUNCTION, top);
  write_changes(json, verdict, BY_LINE, top);
  write_inlinings(json, verdict);
  write_limits(json, verdict);
  json_begin_array(json_key(json, "warnings"));
  VEC_EACH (warning, &verdict->warnings)
    json_string(json, *warning);
  json_end_array(json);
  json_end_object(json);
}
