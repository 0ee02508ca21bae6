#include "formats/qml/trace.h"

#include "analysis/time_events.h"
#include "base/radix.h"
#include "formats/qml/nesting.h"

#include <glib.h>

void qml_profile_init(QmlProfile *whole, Profile *profile) {
  StackRows *rows = stack_rows_new(profile);
  *whole = (QmlProfile){
      profile, rows, {.profile = profile}, .sites = {.profile = profile, .rows = rows}};
  Error error; // The first event cannot pass the limit.
  stack_rows_event(rows, STR(WALL_EVENT), STR("ns"), &whole->event, &error);
}

void qml_profile_finish(QmlProfile *whole) {
  stack_rows_finish(whole->rows);
  timeline_finish(&whole->timeline);
  if (!whole->profile->stack_costs.count)
    profile_warn(whole->profile, "no QML or JavaScript ran during the trace");
}

void qml_profile_free(QmlProfile *whole) {
  stack_rows_free(whole->rows);
  qml_sites_free(&whole->sites);
}

QmlTrace qml_trace_new(QmlProfile *whole, uint32_t process_id, Str command) {
  Part part = {process_id, .command = profile_intern(whole->profile, command)};
  PartId id = (PartId)VEC_PUSH(&whole->profile->parts, part);
  return (QmlTrace){whole, id, .levels = {.timeline = &whole->timeline, .part = id}};
}

void qml_trace_free(QmlTrace *trace) {
  records_free(&trace->marks);
  VEC_FREE(&trace->loops);
  map_free(&trace->loop_ids);
  qml_levels_free(&trace->levels);
  qml_scene_free(&trace->scene);
}

// Takes ":12" off the end of a text, or returns 0.
static uint32_t take_last_number(Str *text) {
  const char *colon = memrchr(text->data, ':', text->size);
  if (!colon)
    return 0;
  g_autofree char *digits = g_strndup(colon + 1, text->size - (size_t)(colon + 1 - text->data));
  guint64 number = 0;
  if (g_ascii_string_to_unsigned(digits, DECIMAL, 0, INT32_MAX, &number, NULL))
    text->size = (size_t)(colon - text->data);
  return (uint32_t)number;
}

// As in: file:///a.qml:3:1: QML Item: Binding loop detected for property "width"
void qml_trace_add_message(QmlTrace *trace, Record when, Str text) {
  const Str phrase = STR(": Binding loop detected for property \""), type = STR(": QML ");
  const char *found = memmem(text.data, text.size, phrase.data, phrase.size);
  if (!found)
    return;
  const char *name = found + phrase.size;
  const char *name_end = memchr(name, '"', text.size - (size_t)(name - text.data));
  const char *place_end = memmem(text.data, (size_t)(found - text.data), type.data, type.size);
  if (!name_end)
    return;
  Profile *profile = trace->whole->profile;
  Str url = {text.data, (size_t)((place_end ?: found) - text.data)};
  uint32_t column = take_last_number(&url), line = take_last_number(&url);
  Site site = {RANGE_BINDING, profile_intern(profile, url), .line = line ?: column,
               .column = line ? column : 0};
  LoopWarning loop = {profile_intern(profile, (Str){name, (size_t)(name_end - name)}),
                      qml_sites_add(&trace->whole->sites, site)};
  uint32_t *id = map_slot(&trace->loop_ids, (MapKey){loop.property, loop.site});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&trace->loops, loop);
  when.name = MARK_LOOP + *id;
  records_add(&trace->marks, when);
}

bool qml_trace_finish(QmlTrace *trace, Error *error) {
  ThreadId thread = stack_rows_thread(trace->whole->rows, trace->part, 0, STR("QML"));
  if (!qml_nesting_run(trace, thread, error))
    return false;
  TimeRange whole = {MAX(trace->start_ns, 0), 0};
  VEC_EACH (burst, &trace->scene.bursts)
    whole.end_ns = MAX(whole.end_ns, burst->end_ns);
  qml_levels_finish(&trace->levels, whole);
  qml_scene_finish(&trace->scene, trace->whole->profile, thread, trace->start_ns);
  return true;
}
