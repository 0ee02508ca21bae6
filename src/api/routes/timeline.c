// The timeline of the whole profile, whatever is chosen: its rows as columns, and one row's
// activity. Times are nanoseconds from the start of the recording.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "base/amount.h"
#include "query/activity.h"
#include "query/lane_columns.h"
#include "query/screen_rows.h"
#include "query/time_choice.h"

#include <math.h>

enum { USUAL_WIDTH = 100, MOST_WIDTH = 8192, USUAL_ROWS = 100, MOST_ROWS = 500 };
enum { MOST_FRAMES = 12, SHARE_DECIMALS = 3, SHARE_SCALE = 1000 };

static const char LEVEL_DIGITS[COLUMN_LEVELS + 2] = "0123456789abcdefghijklmnopqrstuvw";

static const char *const KIND_NAMES[] = {
    [LANE_ROW_ALL] = "all",         [LANE_ROW_PROCESS] = "process", [LANE_ROW_THREAD] = "thread",
    [LANE_ROW_COUNTER] = "counter", [LANE_ROW_FRAMES] = "frames",
};

typedef struct {
  const Query *query;
  const Profile *profile;
  const Lanes *lanes;
  TimeRange window;
  int64_t budget_ns;
} Sight;

static bool read_sight(Query *query, Sight *sight) {
  const Profile *profile = query->whole_profile->graph.profile;
  *sight = (Sight){query, profile, .lanes = lens_lanes(query->whole_profile)};
  if (!time_range_length_ns(sight->lanes->whole))
    return error_set(query->error, "the profile has no times");
  return screen_rows_read_budget("budget", arguments_text(query->arguments, "budget"),
                                 &sight->budget_ns, query->error) &&
         time_choice_read(sight->lanes->whole,
                          (TimeBound){"start", arguments_text(query->arguments, "start")},
                          (TimeBound){"end", arguments_text(query->arguments, "end")},
                          &sight->window, query->error);
}

static void write_range(const Sight *sight, const char *key, TimeRange range) {
  int64_t zero_ns = sight->lanes->whole.start_ns;
  Json *json = sight->query->json;
  json_begin_array(json_key(json, key));
  json_integer(json, time_range_length_ns((TimeRange){zero_ns, range.start_ns}));
  json_integer(json, time_range_length_ns((TimeRange){zero_ns, range.end_ns}));
  json_end_array(json);
}

static void write_string(const Sight *sight, const char *key, StringId id) {
  reply_text(sight->query, key, profile_string(sight->profile, id));
}

static void write_level(const Query *query, const char *key, double value) {
  reply_text(query, key, str_format(query->arena, "%.15g", value));
}

static void write_levels(const Query *query, const char *key, uint8_t *levels, size_t width) {
  for (size_t column = 0; column < width; column++)
    levels[column] = (uint8_t)LEVEL_DIGITS[levels[column]];
  reply_text(query, key, (Str){(const char *)levels, width});
}

static void write_counter(const Sight *sight, TrackId id, size_t width) {
  const Query *query = sight->query;
  const Track *track = &sight->profile->tracks.items[id];
  const Curve *curve = &sight->lanes->curves[id];
  write_string(sight, "name", track->name);
  write_string(sight, "series", track->series);
  write_string(sight, "unit", track->unit);
  reply_flag(query, "is_of_machine", track->flags & TRACK_IS_OF_MACHINE);
  write_level(query, "highest", curve->highest);
  json_begin_object(json_key(query->json, "levels"));
  write_levels(query, "counter", lane_columns_of_curve(query->arena, curve, sight->window, width),
               width);
  json_end_object(query->json);
}

static void write_frames(const Sight *sight, const Screen *screen, size_t width) {
  const Query *query = sight->query;
  FrameColumns columns =
      lane_columns_of_frames(query->arena, screen, sight->budget_ns, sight->window, width);
  json_integer(json_key(query->json, "number"), screen->number);
  write_string(sight, "name", sight->profile->surfaces.items[screen->id].name);
  reply_text(query, "unit", STR("ns"));
  write_level(query, "highest", (double)columns.highest_ns);
  json_begin_object(json_key(query->json, "levels"));
  write_levels(query, "timely", columns.timely, width);
  write_levels(query, "late", columns.late, width);
  json_end_object(query->json);
}

static void write_states(const Sight *sight, const LaneRow *row, size_t width) {
  const Query *query = sight->query;
  Columns columns = lane_columns_of_states(query->arena, row, sight->window, width);
  if (row->kind != LANE_ROW_THREAD)
    json_integer(json_key(query->json, "peak"), llround(columns.peak));
  json_begin_object(json_key(query->json, "levels"));
  for (ThreadState state = 0; state < STATE_COUNT; state++)
    if (columns.levels[state])
      write_levels(query, STATE_NAMES[state], columns.levels[state], width);
  json_end_object(query->json);
}

static void write_row(const Sight *sight, const LaneRow *row, size_t width) {
  Json *json = sight->query->json;
  json_begin_object(json);
  json_string(json_key(json, "kind"), str_from(KIND_NAMES[row->kind]));
  if (row->kind != LANE_ROW_ALL)
    json_integer(json_key(json, "part"), row->part + 1);
  if (row->kind == LANE_ROW_PROCESS || row->is_alone) {
    const Part *part = &sight->profile->parts.items[row->part];
    json_integer(json_key(json, "process"), part->process_id);
    if (part->rank)
      json_integer(json_key(json, "rank"), part->rank - 1);
    write_string(sight, "command", part->command);
  }
  if (row->kind == LANE_ROW_THREAD) {
    json_integer(json_key(json, "thread"), row->lanes->thread);
    json_integer(json_key(json, "number"), row->lanes->number);
    write_string(sight, "name", sight->profile->threads.items[row->lanes->thread].name);
    if (time_range_length_ns(row->lanes->life))
      write_range(sight, "life", row->lanes->life);
  }
  if (row->kind == LANE_ROW_COUNTER)
    write_counter(sight, row->track, width);
  else if (row->kind == LANE_ROW_FRAMES)
    write_frames(sight, row->screen, width);
  else
    write_states(sight, row, width);
  json_end_object(json);
}

bool route_timeline(Query *query) {
  Sight sight;
  size_t width = USUAL_WIDTH, offset = 0, count = USUAL_ROWS;
  if (!read_sight(query, &sight) ||
      !arguments_count(query->arguments, "width", &width, query->error) ||
      !arguments_count(query->arguments, "offset", &offset, query->error) ||
      !arguments_count(query->arguments, "count", &count, query->error))
    return false;
  if (!width || width > MOST_WIDTH)
    return error_set(query->error, "width must be from 1 to %d", MOST_WIDTH);
  const Lanes *lanes = sight.lanes;
  Json *json = query->json;
  offset = offset < lanes->row_count ? offset : lanes->row_count;
  json_integer(json_key(json, "total"), (int64_t)lanes->row_count);
  json_integer(json_key(json, "offset"), (int64_t)offset);
  write_range(&sight, "window", sight.window);
  json_begin_array(json_key(json, "states"));
  for (ThreadState state = 0; state < STATE_COUNT; state++)
    if (lanes->has_state[state])
      json_string(json, str_from(STATE_NAMES[state]));
  json_end_array(json);
  json_begin_array(json_key(json, "rows"));
  for (size_t i = 0; i < count && i < MOST_ROWS && offset + i < lanes->row_count; i++)
    write_row(&sight, &lanes->rows[offset + i], width);
  json_end_array(json);
  return true;
}

static void write_stretch(const Sight *sight, const Stretch *stretch) {
  const Query *query = sight->query;
  reply_stack(query, query->whole_profile, stretch->stack, stretch->location, MOST_FRAMES);
  bool is_whole_wait = stretch->state >= STATE_RUNNABLE && !sight->profile->sample_step_ns;
  int64_t time_ns = is_whole_wait ? time_range_length_ns(stretch->time) : stretch->call_ns;
  if (is_whole_wait || stretch->state == STATE_CALL)
    reply_text(query, "lasts", str_from(amount_text(time_ns, 0, STR("ns")).text));
}

static void write_longest_frame(const Sight *sight, const Screen *screen) {
  const ScreenFrame *longest = NULL;
  for (size_t i = lanes_frames_until(screen, sight->window.start_ns);
       i < screen->count && screen->frames[i].start_ns < sight->window.end_ns; i++)
    longest = longest && longest->duration_ns >= screen->frames[i].duration_ns ? longest
                                                                               : &screen->frames[i];
  if (!longest)
    return;
  json_integer(json_key(sight->query->json, "frame"), longest->number);
  write_range(sight, "range", time_range_lasting(longest->start_ns, longest->duration_ns));
}

bool route_activity(Query *query) {
  Sight sight;
  size_t index = 0;
  if (!read_sight(query, &sight) || !arguments_count(query->arguments, "row", &index, query->error))
    return false;
  if (index >= sight.lanes->row_count)
    return error_set(query->error, "the timeline has no row %zu", index);
  const LaneRow *row = &sight.lanes->rows[index];
  Json *json = query->json;
  Activity activity = activity_of_row(row, sight.window);
  json_begin_object(json_key(json, "states"));
  for (ThreadState state = 0; state < STATE_COUNT; state++)
    if (activity.threads[state] > 0)
      json_decimal(json_key(json, STATE_NAMES[state]),
                   llround(activity.threads[state] * SHARE_SCALE), SHARE_DECIMALS);
  json_end_object(json);
  if (activity.usual)
    write_stretch(&sight, activity.usual);
  if (row->kind == LANE_ROW_FRAMES)
    write_longest_frame(&sight, row->screen);
  if (row->kind != LANE_ROW_COUNTER)
    return true;
  const Curve *curve = &sight.lanes->curves[row->track];
  size_t count = lanes_points_until(curve, sight.window.end_ns - 1);
  if (count && !isnan(curve->points[count - 1].value))
    write_level(query, "value", curve->points[count - 1].value);
  return true;
}
