#include "cli/comparing.h"

#include "cli/messages.h"
#include "query/derived.h"
#include "query/diff/unlike.h"
#include "query/names.h"

static bool load(Reading *reading, char *const *paths, char *const *needed) {
  if (!reading_load(reading, paths, g_strv_length((char **)paths)))
    return false;
  progress_stop(&reading->progress);
  EventId event;
  Error error;
  for (; needed && *needed; needed++)
    if (!derived_choose_event(reading->profile, *needed, &event, &error))
      return !reading_fail(reading, &error);
  return true;
}

static bool check_common(const Comparing *comparing, const char *name, Error *error) {
  return !name || common_events_named(comparing->events, str_from(name)) ||
         error_set(error, "their %s is in different units", name);
}

bool comparing_open(Comparing *comparing, char *base_path, char *const *paths,
                    char *const *needed) {
  Reading *base = &comparing->readings[SIDE_BASE], *new = &comparing->readings[SIDE_NEW];
  reading_copy_options(base, new);
  if (!load(base, (char *[]){base_path, NULL}, needed) || !load(new, paths, needed))
    return false;
  Error error;
  bool fits = common_events_find(&comparing->arena, base->profile, new->profile, &comparing->events,
                                 &error) &&
              check_common(comparing, new->event_name, &error);
  for (; fits && needed && *needed; needed++)
    fits = check_common(comparing, *needed, &error);
  if (!fits)
    return !cli_fail(STATUS_BAD_USE, "cannot compare %s with %s: %s", base->path, new->path,
                     error.message);
  EACH_SIDE (side) {
    if (!reading_look(&comparing->readings[side]))
      return false;
    comparing->graphs[side] = graph_new(&comparing->readings[side].view);
  }
  comparing->comparison = comparison_new(&comparing->arena, &comparing->graphs[SIDE_BASE],
                                         &comparing->graphs[SIDE_NEW], comparing->events);
  return true;
}

bool comparing_join(Reading *reading, char *base_path, char *const *paths) {
  if (!base_path)
    return reading_open(reading, paths, g_strv_length((char **)paths));
  AUTO_COMPARING Comparing comparing = {0};
  Reading *new = &comparing.readings[SIDE_NEW];
  reading_copy_options(new, reading);
  if (!comparing_open(&comparing, base_path, paths, NULL))
    return false;
  Base *base = arena_new(&reading->arena, 1, sizeof *base);
  base->title = name_of_path(str_from(base_path));
  Profile *joined = joined_new(&comparing.comparison, base);
  AUTO_VEC Remarks warnings = {0};
  unlike_describe(&comparing.comparison, (const char *[]){base_path, new->path}, &warnings);
  VEC_EACH (warning, &warnings)
    profile_warn(joined, "%.*s", STR_ARGS(*warning));
  reading->base = base;
  reading_adopt(reading, joined, new->path);
  return true;
}

void comparing_free(Comparing *comparing) {
  arena_free(&comparing->arena);
  EACH_SIDE (side) {
    graph_free(&comparing->graphs[side]);
    reading_free(&comparing->readings[side]);
  }
}
