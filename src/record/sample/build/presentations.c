#include "record/sample/build/presentations.h"

#include "record/sample/build/idleness.h"

#include <glib.h>

typedef struct {
  int64_t start_ns, end_ns;
  ThreadId thread;
  uint32_t earlier; // The life before it with the same id, or MAP_ABSENT.
} Life;

typedef struct {
  int64_t end_ns;
  uint32_t count;
} Series;

// Marks divide a thread's calls apart from windows.
typedef enum { GIVEN_TO_WINDOWS, GIVEN_TO_MARKS, SET_ASIDE } Tally;

typedef struct {
  Profile *profile;
  VEC(Life) lives;
  VEC(Series) series; // By surface.
  VEC(GlTotals) totals;
  Map latest_lives, surfaces, totals_rows, shown_drawables;
  int64_t *part_starts_ns;
} Joiner;

static const char *const KIND_NAMES[ENTRY_KIND_COUNT] = {
    [ENTRY_MARK] = "quern_frame", [ENTRY_GLX] = "GLX",          [ENTRY_EGL] = "EGL",
    [ENTRY_VULKAN] = "Vulkan",    [ENTRY_SWAPCHAIN] = "Vulkan",
};

static void index_lives(Joiner *joiner) {
  const Profile *profile = joiner->profile;
  VEC_EACH (span, &profile->spans) {
    if (span->kind != SPAN_LIFE)
      continue;
    const Thread *thread = &profile->threads.items[span->thread];
    uint32_t *latest = map_slot(&joiner->latest_lives, (MapKey){thread->system_id, 0});
    Life life = {span->start_ns, span->start_ns + span->duration_ns, span->thread, *latest};
    *latest = (uint32_t)VEC_PUSH(&joiner->lives, life);
    joiner->part_starts_ns[thread->part] = joiner->part_starts_ns[thread->part] ?: span->start_ns;
  }
}

// A thread keeps its id through an exec.
static const Life *find_life(const Joiner *joiner, const FrameEntry *entry) {
  uint32_t index = map_get(&joiner->latest_lives, (MapKey){entry->thread_id, 0});
  if (index >= joiner->lives.count)
    return NULL;
  const Life *life = &joiner->lives.items[index];
  while (life->start_ns > entry->end_ns && life->earlier != MAP_ABSENT)
    life = &joiner->lives.items[life->earlier];
  return life;
}

static uint32_t *surface_slot(Joiner *joiner, PartId part, EntryKind kind, uint64_t handle) {
  return map_slot(&joiner->surfaces, (MapKey){map_pack(part, kind), handle});
}

static SurfaceId find_surface(Joiner *joiner, PartId part, EntryKind kind, uint64_t handle) {
  uint32_t *id = surface_slot(joiner, part, kind, handle);
  if (*id == MAP_ABSENT) {
    Surface surface = {part, profile_intern(joiner->profile, str_from(KIND_NAMES[kind]))};
    *id = (SurfaceId)VEC_PUSH(&joiner->profile->surfaces, surface);
    VEC_PUSH(&joiner->series, (Series){.end_ns = joiner->part_starts_ns[part]});
  }
  return *id;
}

static int64_t growth(int64_t before, int64_t now) {
  const int64_t greatest = INT64_C(1) << 40;
  return before >= 0 && now > before ? MIN(now - before, greatest) : 0;
}

static GlTotals *totals_at(Joiner *joiner, uint32_t owner, Tally tally, uint64_t drawable) {
  uint32_t *row = map_slot(&joiner->totals_rows, (MapKey){map_pack(owner, tally), drawable});
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(&joiner->totals, (GlTotals){0});
  return &joiner->totals.items[*row];
}

// Adds the calls that the thread has made since they were last given out.
static GlTotals add_new_calls(Joiner *joiner, GlTotals sum, ThreadId thread, Tally tally,
                              GlTotals now) {
  GlTotals *before = totals_at(joiner, thread, tally, 0);
  sum.stall_ns += growth(before->stall_ns, now.stall_ns);
  sum.upload_bytes += growth(before->upload_bytes, now.upload_bytes);
  sum.draw_calls += now.draw_calls - before->draw_calls;
  sum.uploads += now.uploads - before->uploads;
  sum.stalls += now.stalls - before->stalls;
  *before = now;
  return sum;
}

static MapKey drawable_of(const FrameEntry *entry) {
  return (MapKey){entry->process_id, entry->surface};
}

// What was drawn where nothing is ever shown goes to the thread's next frame.
static void set_calls_aside(Joiner *joiner, const FrameEntry *entry, ThreadId thread) {
  if (map_get(&joiner->shown_drawables, drawable_of(entry)) == MAP_ABSENT)
    return;
  GlTotals sum = *totals_at(joiner, entry->process_id, SET_ASIDE, entry->surface);
  sum = add_new_calls(joiner, sum, thread, GIVEN_TO_WINDOWS, entry->totals);
  *totals_at(joiner, entry->process_id, SET_ASIDE, entry->surface) = sum;
}

static void add_gl_calls(Joiner *joiner, ScreenFrame *frame, EntryKind kind,
                         const FrameEntry *entry) {
  GlTotals *aside = totals_at(joiner, entry->process_id, SET_ASIDE, entry->surface), calls = *aside;
  *aside = (GlTotals){0};
  calls = add_new_calls(joiner, calls, frame->thread,
                        kind == ENTRY_MARK ? GIVEN_TO_MARKS : GIVEN_TO_WINDOWS, entry->totals);
  frame->stall_ns = calls.stall_ns;
  frame->upload_bytes = calls.upload_bytes;
  frame->draw_calls = calls.draw_calls;
  frame->uploads = calls.uploads;
  frame->stalls = calls.stalls;
  if (kind != ENTRY_MARK || entry->totals.draw_calls || entry->totals.uploads ||
      entry->totals.stalls)
    frame->flags |= SCREEN_FRAME_HAS_GL_CALLS;
}

// The program can write to the log, so nothing in it is trusted to be in order.
static void add_frame(Joiner *joiner, const FrameEntry *entry, EntryKind kind, const Life *life) {
  PartId part = joiner->profile->threads.items[life->thread].part;
  SurfaceId surface = find_surface(joiner, part, kind, entry->surface);
  Series *series = &joiner->series.items[surface];
  int64_t end_ns = MAX(series->end_ns, MIN(entry->end_ns, life->end_ns + SCREEN_IDLE_NS));
  ScreenFrame frame = {series->end_ns,
                       end_ns - series->end_ns,
                       .present_ns = MIN(growth(entry->start_ns, end_ns), end_ns - series->end_ns),
                       .gpu_ns = growth(0, entry->gpu_ns),
                       .number = series->count + 1,
                       .surface = surface,
                       .thread = life->thread};
  frame.flags = (series->count ? 0 : SCREEN_FRAME_IS_FIRST) |
                (kind == ENTRY_MARK ? 0 : SCREEN_FRAME_HAS_PRESENT) |
                (frame.gpu_ns ? SCREEN_FRAME_HAS_GPU_TIME : 0);
  if (kind != ENTRY_VULKAN)
    add_gl_calls(joiner, &frame, kind, entry);
  VEC_PUSH(&joiner->profile->screen_frames, frame);
  *series = (Series){end_ns, frame.number};
}

static void add_entry(Joiner *joiner, const FrameEntry *entry) {
  EntryKind kind = entry->kind;
  const Life *life = kind && kind < ENTRY_KIND_COUNT ? find_life(joiner, entry) : NULL;
  if (life && kind == ENTRY_SWAPCHAIN) { // A window gets a new one whenever it is resized.
    PartId part = joiner->profile->threads.items[life->thread].part;
    SurfaceId owner = find_surface(joiner, part, kind, entry->owner);
    *surface_slot(joiner, part, ENTRY_VULKAN, entry->surface) = owner;
  } else if (life && kind == ENTRY_LEFT_DRAWABLE) {
    set_calls_aside(joiner, entry, life->thread);
  } else if (life) {
    add_frame(joiner, entry, kind, life);
  }
}

static int compare_frames(const void *left, const void *right) {
  const ScreenFrame *a = left, *b = right;
  if (a->surface != b->surface)
    return a->surface < b->surface ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void warn(Profile *profile, const FrameLog *log, bool had_agent) {
  if (!had_agent)
    profile_warn(profile, "no frames could be timed, as the agent cannot enter this program");
  else if (!profile->screen_frames.count)
    profile_warn(profile, "the program showed no frame through GLX, EGL or Vulkan; one that draws "
                          "in another way can call quern_frame() of quern.h");
  if (log->count > FRAME_LOG_SIZE)
    profile_warn(profile, SCREEN_FRAME_LIMIT_WARNING);
  if (log->has_missed_hooks)
    profile_warn(profile, "the program found one graphics function at more than six addresses; "
                          "calls to the later ones are not counted");
}

void presentations_add(Profile *profile, const FrameLog *log, bool had_agent) {
  g_autofree int64_t *part_starts_ns = g_new0(int64_t, profile->parts.count);
  Joiner joiner = {profile, .part_starts_ns = part_starts_ns};
  index_lives(&joiner);
  uint64_t count = log->count;
  count = MIN(count, FRAME_LOG_SIZE);
  for (size_t i = 0; i < count; i++)
    if (log->entries[i].kind == ENTRY_GLX || log->entries[i].kind == ENTRY_EGL)
      *map_slot(&joiner.shown_drawables, drawable_of(&log->entries[i])) = 0;
  for (size_t i = 0; i < count; i++)
    add_entry(&joiner, &log->entries[i]);
  VEC_SORT(&profile->screen_frames, compare_frames);
  idleness_trim_frames(profile);
  warn(profile, log, had_agent);
  VEC_FREE(&joiner.lives);
  VEC_FREE(&joiner.series);
  VEC_FREE(&joiner.totals);
  map_free(&joiner.latest_lives);
  map_free(&joiner.surfaces);
  map_free(&joiner.totals_rows);
  map_free(&joiner.shown_drawables);
}
