#include "analysis/screen_figures.h"

#include "base/time_units.h"

enum { PERCENT = 100 };

static int compare_lengths(const void *left, const void *right) {
  const ScreenFrame *a = *(const ScreenFrame *const *)left, *b = *(const ScreenFrame *const *)right;
  if (a->duration_ns != b->duration_ns)
    return a->duration_ns > b->duration_ns ? -1 : 1;
  return (a > b) - (a < b);
}

static Screen measure(Arena *arena, const ScreenFrame *frames, size_t count) {
  bool has_first = frames->flags & SCREEN_FRAME_IS_FIRST;
  Screen screen = {frames->surface, .frames = frames + has_first, count - has_first,
                   has_first ? frames : NULL, arena_new(arena, count, sizeof(ScreenFrame *))};
  for (size_t i = 0; i < screen.count; i++) {
    screen.slowest[i] = &screen.frames[i];
    screen.flags |= screen.frames[i].flags;
  }
  qsort(screen.slowest, screen.count, sizeof(ScreenFrame *), compare_lengths);
  double start_ns = (double)(has_first ? screen_frame_end_ns(frames) : frames->start_ns);
  double elapsed_ns = (double)screen_frame_end_ns(&frames[count - 1]) - start_ns;
  screen.rate_hz = elapsed_ns > 0 ? (double)screen.count * NS_PER_S / elapsed_ns : 0;
  return screen;
}

typedef struct {
  SurfaceId id;
  size_t count;
} Ranked;

static int compare_ranks(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  return a->count != b->count ? (a->count > b->count ? -1 : 1) : (a->id > b->id) - (a->id < b->id);
}

static int compare_numbers(const void *left, const void *right) {
  const Screen *a = left, *b = right;
  return (a->number > b->number) - (a->number < b->number);
}

// By surface. They stay the same whatever is in view.
static const uint32_t *number_surfaces(Arena *arena, const Profile *whole) {
  size_t count = whole->surfaces.count;
  Ranked *ranked = arena_new(arena, count, sizeof *ranked);
  uint32_t *numbers = arena_new(arena, count, sizeof *numbers);
  for (SurfaceId id = 0; id < count; id++)
    ranked[id].id = id;
  VEC_EACH (frame, &whole->screen_frames)
    ranked[frame->surface].count++;
  qsort(ranked, count, sizeof *ranked, compare_ranks);
  for (uint32_t i = 0; i < count; i++)
    numbers[ranked[i].id] = i + 1;
  return numbers;
}

Screens screens_find(Arena *arena, const Profile *whole, const Profile *shown) {
  const ScreenFrame *frames = shown->screen_frames.items;
  size_t count = shown->screen_frames.count;
  if (!count)
    return (Screens){0};
  const uint32_t *numbers = number_surfaces(arena, whole);
  Screens screens = {.items = arena_new(arena, whole->surfaces.count, sizeof(Screen))};
  for (size_t start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && frames[end].surface == frames[start].surface;)
      end++;
    screens.items[screens.count] = measure(arena, frames + start, end - start);
    screens.items[screens.count++].number = numbers[frames[start].surface];
  }
  qsort(screens.items, screens.count, sizeof(Screen), compare_numbers);
  return screens;
}

int64_t screen_percentile_ns(const Screen *screen, unsigned percent) {
  size_t within = (size_t)(((uint64_t)screen->count * percent + PERCENT - 1) / PERCENT);
  return within ? screen->slowest[screen->count - within]->duration_ns : 0;
}

size_t screen_count_over(const Screen *screen, int64_t budget_ns) {
  size_t count = 0;
  while (count < screen->count && screen->slowest[count]->duration_ns > budget_ns)
    count++;
  return count;
}

// Of two or three frames, the slowest is still left out.
size_t screen_find_usual(const Screen *screen, const ScreenFrame *const **usual) {
  size_t slow_count = (screen->count + 2) / 4;
  *usual = screen->slowest + slow_count;
  return screen->count - slow_count - screen->count / 4;
}

static int64_t mean(int64_t sum, int64_t count) {
  return count ? sum / count + (sum % count * 2 >= count) : 0;
}

ScreenFrame screen_usual_frame(const Screen *screen) {
  const ScreenFrame *const *usual;
  int64_t count = (int64_t)screen_find_usual(screen, &usual);
  int64_t timed = 0, draw_calls = 0, uploads = 0, stalls = 0;
  ScreenFrame sum = {0};
  for (int64_t i = 0; i < count; i++) {
    const ScreenFrame *frame = usual[i];
    sum.duration_ns += frame->duration_ns;
    sum.present_ns += frame->present_ns;
    sum.layout_ns += frame->layout_ns;
    sum.render_ns += frame->render_ns;
    sum.gpu_ns += frame->gpu_ns;
    sum.stall_ns += frame->stall_ns;
    sum.upload_bytes += frame->upload_bytes;
    sum.flags |= frame->flags & ~(uint32_t)SCREEN_FRAME_FOLLOWS_IDLE;
    draw_calls += frame->draw_calls;
    uploads += frame->uploads;
    stalls += frame->stalls;
    timed += (frame->flags & SCREEN_FRAME_HAS_GPU_TIME) != 0;
  }
  return (ScreenFrame){.duration_ns = mean(sum.duration_ns, count),
                       .present_ns = mean(sum.present_ns, count),
                       .layout_ns = mean(sum.layout_ns, count),
                       .render_ns = mean(sum.render_ns, count),
                       .gpu_ns = mean(sum.gpu_ns, timed),
                       .stall_ns = mean(sum.stall_ns, count),
                       .upload_bytes = mean(sum.upload_bytes, count),
                       .draw_calls = (uint32_t)mean(draw_calls, count),
                       .uploads = (uint32_t)mean(uploads, count),
                       .stalls = (uint32_t)mean(stalls, count),
                       .surface = screen->id,
                       .flags = sum.flags};
}
