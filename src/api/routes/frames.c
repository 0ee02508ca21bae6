// The frames of the whole recording, whatever is chosen: the slowest of one surface, and one frame
// beside a usual one.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/screen_json.h"
#include "query/time_choice.h"

enum { USUAL_COUNT = 50, MOST_COUNT = 1000, MOST_DOINGS = 30, MOST_FRAMES = 16 };

static void write_doing(Query *query, const Profile *profile, const Doing *doing,
                        int64_t whole_ns) {
  Json *json = query->json;
  const Thread *thread = &profile->threads.items[doing->thread];
  json_begin_object(json);
  reply_time(query, "time", doing->time_ns, whole_ns);
  reply_time(query, "usual", doing->usual_ns, whole_ns);
  reply_time(query, "excess", doing_excess_ns(doing), whole_ns);
  reply_site(query, profile, &doing->site, doing->stack);
  reply_stack(query, query->whole_profile, doing->stack, doing->location, MOST_FRAMES);
  if (doing->is_elsewhere)
    reply_text(query, "thread",
               str_format(query->arena, "%u %s", thread->number,
                          profile_string(profile, thread->name).data));
  json_end_object(json);
}

static void write_contrast(Query *query, const ScreenRows *rows, const Contrast *contrast,
                           size_t most_doings) {
  Json *json = query->json;
  int64_t whole_ns = contrast->frame->duration_ns;
  json_begin_object(json);
  screen_json_write_frame(json, rows, contrast->frame);
  if (contrast->culprit) {
    json_key(json, "cause");
    write_doing(query, rows->profile, contrast->culprit, whole_ns);
  }
  json_begin_array(json_key(json, "differences"));
  for (size_t i = 0; i < contrast->count && i < most_doings; i++)
    write_doing(query, rows->profile, &contrast->items[i], whole_ns);
  json_end_array(json);
  json_end_object(json);
}

// The longest that lies within the range, or else the one that holds its start.
static const ScreenFrame *choose_frame(const Screen *screen, TimeRange range) {
  const ScreenFrame *chosen = NULL;
  size_t first = lanes_frames_until(screen, range.start_ns);
  for (const ScreenFrame *frame = screen->frames + first;
       frame < screen->frames + screen->count && screen_frame_end_ns(frame) <= range.end_ns;
       frame++)
    if (frame->start_ns >= range.start_ns && (!chosen || frame->duration_ns > chosen->duration_ns))
      chosen = frame;
  if (!chosen && screen->first && range.start_ns < screen_frame_end_ns(screen->first))
    return screen->first;
  return chosen
             ?: first < screen->count && screen->frames[first].start_ns < range.end_ns
                ? &screen->frames[first]
                : NULL;
}

static void write_surface(Query *query, const ScreenRows *rows, const Screen *screen, size_t count,
                          TimeRange range) {
  Json *json = query->json;
  const ScreenFrame *chosen = choose_frame(screen, range);
  count = count < screen->count ? count : screen->count;
  const ScreenFrame **frames = arena_new(query->arena, count + 1, sizeof(ScreenFrame *));
  memcpy(frames, screen->slowest, count * sizeof(ScreenFrame *));
  frames[count] = chosen;
  const Contrast *contrasts =
      screen_contrast(query->arena, rows->profile, screen, frames, count + (chosen != NULL));
  json_begin_array(json_key(json, "slowest"));
  for (size_t i = 0; i < count; i++)
    write_contrast(query, rows, &contrasts[i], 0);
  json_end_array(json);
  if (chosen) {
    json_key(json, "chosen");
    write_contrast(query, rows, &contrasts[count], MOST_DOINGS);
  }
}

bool route_frames(Query *query) {
  const Arguments *arguments = query->arguments;
  const View *view = &query->whole_profile->view;
  size_t count = USUAL_COUNT, number = 1;
  int64_t budget_ns;
  TimeRange range;
  if (!view->profile.screen_frames.count)
    return error_set(query->error, "the profile has no frames");
  if (!arguments_count(arguments, "count", &count, query->error) ||
      !arguments_count(arguments, "surface", &number, query->error) ||
      !screen_rows_read_budget("budget", arguments_text(arguments, "budget"), &budget_ns,
                               query->error) ||
      !time_choice_read(lens_lanes(query->whole_profile)->whole,
                        (TimeBound){"start", arguments_text(arguments, "start")},
                        (TimeBound){"end", arguments_text(arguments, "end")}, &range, query->error))
    return false;
  ScreenRows rows = screen_rows(query->arena, view, budget_ns, 0);
  if (number - 1 >= rows.count)
    return error_set(query->error, "the profile has no surface %zu", number);
  Json *json = query->json;
  json_begin_array(json_key(json, "names"));
  for (size_t i = 0; i < rows.count; i++)
    json_string(json, rows.items[i].name);
  json_end_array(json);
  screen_json_write_figures(json, &rows, &rows.items[number - 1]);
  write_surface(query, &rows, &rows.items[number - 1].screen,
                count < MOST_COUNT ? count : MOST_COUNT, range);
  return true;
}
