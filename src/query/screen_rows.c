#include "query/screen_rows.h"

#include "base/radix.h"
#include "query/names.h"
#include "query/time_choice.h"

enum { MOST_CONTRASTS = 1000, MOST_CONTRASTED_SURFACES = 16 };

const unsigned SHOWN_PERCENTILES[SHOWN_PERCENTILE_COUNT] = {50, 90, 95, 99};

static const ScreenFrame *find_numbered(const Screen *screen, uint64_t number) {
  if (screen->first && screen->first->number == number)
    return screen->first;
  uint64_t index = screen->count ? number - screen->frames->number : 0;
  return index < screen->count ? &screen->frames[index] : NULL;
}

static Str name_screen(Arena *arena, const Profile *profile, const Screen *screen, size_t count) {
  const Surface *surface = &profile->surfaces.items[screen->id];
  Str name = profile_string(profile, surface->name);
  if (count == 1)
    return name;
  Str program =
      name_of_program(profile_string(profile, profile->parts.items[surface->part].command));
  return str_format(arena, "%u: %s%s%.*s", screen->number, name.data, program.size ? " in " : "",
                    STR_ARGS(program));
}

static void add_slowest(Arena *arena, const Profile *profile, const Screen *whole, ScreenRow *row,
                        size_t top) {
  const Screen *screen = &row->screen;
  size_t count = screen->count ?: 1; // Without others, the first frame is of interest.
  const ScreenFrame **frames = arena_new(arena, count, sizeof(ScreenFrame *));
  for (size_t i = 0; i < count && i < top && i < MOST_CONTRASTS; i++) {
    const ScreenFrame *frame = screen->count ? screen->slowest[i] : screen->first;
    frames[row->slowest_count] = find_numbered(whole, frame->number);
    row->slowest_count += frames[row->slowest_count] != NULL;
  }
  if (row->slowest_count)
    row->slowest = screen_contrast(arena, profile, whole, frames, row->slowest_count);
}

ScreenRows screen_rows(Arena *arena, const View *view, int64_t budget_ns, size_t top) {
  const Profile *profile = view->original;
  if (!view->profile.screen_frames.count)
    return (ScreenRows){0};
  Screens all = screens_find(arena, profile, profile), shown = all;
  if (view->profile.screen_frames.count != profile->screen_frames.count)
    shown = screens_find(arena, profile, &view->profile);
  ScreenRows rows = {profile, time_range_of_profile(profile).start_ns, budget_ns,
                     arena_new(arena, shown.count, sizeof(ScreenRow)), shown.count};
  for (size_t i = 0; i < shown.count; i++) {
    const Screen *screen = &shown.items[i], *whole = &all.items[screen->number - 1];
    rows.items[i] = (ScreenRow){*screen, screen_usual_frame(whole),
                                name_screen(arena, profile, screen, all.count),
                                .over_count = screen_count_over(screen, budget_ns)};
    add_slowest(arena, profile, whole, &rows.items[i], i < MOST_CONTRASTED_SURFACES ? top : 0);
  }
  return rows;
}

bool screen_rows_read_budget(const char *name, const char *text, int64_t *budget_ns, Error *error) {
  *budget_ns = USUAL_BUDGET_NS;
  bool has_unit = text && text[strspn(text, "0123456789.")];
  return !text || (has_unit && time_choice_parse(text, budget_ns) && *budget_ns > 0) ||
         error_set(error, "%s takes a time with its unit, such as 8.5ms, not '%s'", name, text);
}

static bool take_number(const char **text, uint64_t *number) {
  size_t size = strspn(*text, "0123456789");
  *number = strtoull(*text, NULL, DECIMAL);
  *text += size;
  return size;
}

const ScreenFrame *screen_rows_find_frame(const Profile *profile, const char *name,
                                          const char *text, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Screens screens = screens_find(&arena, profile, profile);
  uint64_t surface = 1, number = 0;
  const char *rest = text;
  bool is_sound = !strchr(text, ':') || (take_number(&rest, &surface) && *rest++ == ':');
  bool wants_slowest = is_sound && !strcmp(rest, "slowest");
  if (!screens.count) {
    error_set(error, NO_FRAMES_ERROR);
  } else if (!wants_slowest && !(is_sound && take_number(&rest, &number) && !*rest)) {
    error_set(
        error,
        "%s takes a frame's number or 'slowest', or as in 2:17 one of another surface; not '%s'",
        name, text);
  } else if (surface - 1 >= screens.count) {
    error_set(error, "there is no surface %.*s, but only %zu", (int)strcspn(text, ":"), text,
              screens.count);
  } else {
    const Screen *screen = &screens.items[surface - 1];
    const ScreenFrame *frame = !wants_slowest  ? find_numbered(screen, number)
                               : screen->count ? screen->slowest[0]
                                               : screen->first;
    if (!frame)
      error_set(error, "there is no frame %s; the last is %zu", text, screen->count + 1);
    return frame;
  }
  return NULL;
}
