#include "query/screen_json.h"

#include "query/lock_rows.h"
#include "query/track_rows.h"

#include <math.h>

enum { MOST_DOINGS = 20, MOST_STACK_FRAMES = 64 };

static void write_known(Json *json, const char *key, int64_t value, bool is_known) {
  if (is_known)
    json_integer(json_key(json, key), value);
  else
    json_null(json_key(json, key));
}

void screen_json_write_frame(Json *json, const ScreenRows *rows, const ScreenFrame *frame) {
  bool has_scene = frame->flags & SCREEN_FRAME_HAS_SCENE,
       has_calls = frame->flags & SCREEN_FRAME_HAS_GL_CALLS;
  if (frame->number) {
    json_integer(json_key(json, "number"), frame->number);
    json_integer(json_key(json, "start_ns"),
                 time_range_length_ns((TimeRange){rows->zero_ns, frame->start_ns}));
    json_bool(json_key(json, "follows_idle"), frame->flags & SCREEN_FRAME_FOLLOWS_IDLE);
  }
  json_integer(json_key(json, "time_ns"), frame->duration_ns);
  write_known(json, "present_ns", frame->present_ns, frame->flags & SCREEN_FRAME_HAS_PRESENT);
  write_known(json, "layout_ns", frame->layout_ns, has_scene);
  write_known(json, "render_ns", frame->render_ns, has_scene);
  write_known(json, "gpu_ns", frame->gpu_ns, frame->flags & SCREEN_FRAME_HAS_GPU_TIME);
  write_known(json, "draw_calls", frame->draw_calls, has_calls);
  write_known(json, "uploads", frame->uploads, has_calls);
  write_known(json, "upload_bytes", frame->upload_bytes, has_calls);
  write_known(json, "stalls", frame->stalls, has_calls);
  write_known(json, "stall_ns", frame->stall_ns, has_calls);
}

static void write_doing(Json *json, const Profile *profile, const Doing *doing) {
  const StackSite *site = &doing->site;
  json_begin_object(json);
  json_integer(json_key(json, "time_ns"), doing->time_ns);
  json_integer(json_key(json, "usual_ns"), doing->usual_ns);
  json_string(json_key(json, "state"), str_from(wait_cause_key(site->cause)));
  json_string(json_key(json, "function"), profile_string(profile, site->place.function));
  json_string(json_key(json, "file"), profile_string(profile, site->place.file));
  json_integer(json_key(json, "line"), site->place.line);
  json_string(json_key(json, "callee"), profile_string(profile, site->callee));
  json_integer(json_key(json, "thread"), profile->threads.items[doing->thread].number);
  json_begin_array(json_key(json, "stack"));
  StackId id = doing->stack;
  for (size_t depth = 0; id && depth < MOST_STACK_FRAMES;
       depth++, id = profile->stacks.items[id].parent)
    json_string(
        json,
        profile_string(profile, profile->functions.items[profile->stacks.items[id].function].name));
  json_end_array(json);
  json_end_object(json);
}

static void write_contrast(Json *json, const ScreenRows *rows, const Contrast *contrast) {
  json_begin_object(json);
  screen_json_write_frame(json, rows, contrast->frame);
  if (contrast->culprit)
    write_doing(json_key(json, "cause"), rows->profile, contrast->culprit);
  else
    json_null(json_key(json, "cause"));
  json_begin_array(json_key(json, "differences"));
  for (size_t i = 0; i < contrast->count && i < MOST_DOINGS; i++)
    write_doing(json, rows->profile, &contrast->items[i]);
  json_end_array(json);
  json_end_object(json);
}

void screen_json_write_figures(Json *json, const ScreenRows *rows, const ScreenRow *row) {
  const Screen *screen = &row->screen;
  const Surface *surface = &rows->profile->surfaces.items[screen->id];
  AUTO_ARENA Arena arena = {0};
  json_integer(json_key(json, "number"), screen->number);
  json_string(json_key(json, "name"), profile_string(rows->profile, surface->name));
  json_integer(json_key(json, "process"), rows->profile->parts.items[surface->part].process_id);
  json_integer(json_key(json, "count"), (int64_t)screen->count + (screen->first != NULL));
  track_write_level(json_key(json, "per_second"), screen->count ? screen->rate_hz : NAN);
  for (size_t i = 0; i < SHOWN_PERCENTILE_COUNT; i++)
    write_known(json, str_format(&arena, "p%u_ns", SHOWN_PERCENTILES[i]).data,
                screen_percentile_ns(screen, SHOWN_PERCENTILES[i]), screen->count);
  write_known(json, "longest_ns", screen->count ? screen->slowest[0]->duration_ns : 0,
              screen->count);
  write_known(json, "first_ns", screen->first ? screen->first->duration_ns : 0, screen->first);
  json_integer(json_key(json, "budget_ns"), rows->budget_ns);
  json_integer(json_key(json, "over_budget"), (int64_t)row->over_count);
  json_begin_object(json_key(json, "usual"));
  screen_json_write_frame(json, rows, &row->usual);
  json_end_object(json);
}

static void write_all_frames(Json *json, const ScreenRows *rows, const Screen *screen) {
  json_begin_array(json_key(json, "frames"));
  for (const ScreenFrame *frame = screen->first ?: screen->frames;
       frame < screen->frames + screen->count; frame++) {
    json_begin_object(json);
    screen_json_write_frame(json, rows, frame);
    json_end_object(json);
  }
  json_end_array(json);
}

void screen_json_write(Json *json, const ScreenRows *rows, bool lists_all) {
  if (!rows->count)
    return;
  json_begin_array(json_key(json, "surfaces"));
  for (const ScreenRow *row = rows->items; row < rows->items + rows->count; row++) {
    json_begin_object(json);
    screen_json_write_figures(json, rows, row);
    json_begin_array(json_key(json, "slowest"));
    for (size_t i = 0; i < row->slowest_count; i++)
      write_contrast(json, rows, &row->slowest[i]);
    json_end_array(json);
    if (lists_all)
      write_all_frames(json, rows, &row->screen);
    json_end_object(json);
  }
  json_end_array(json);
}
