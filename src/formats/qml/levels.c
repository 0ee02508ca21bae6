#include "formats/qml/levels.h"

#include "base/time_units.h"

#include <glib.h>
#include <math.h>

enum {
  BYTES_PER_PIXEL = 4,
  STEP_NS = 100000, // Each JavaScript object changes a level, so only turns are kept within this.
};

static const struct {
  const char *name, *unit, *series;
} TRACKS[LEVEL_COUNT] = {
    [LEVEL_MEMORY_USED] = {"JS memory", "bytes", "used"},
    [LEVEL_MEMORY_RESERVED] = {"JS memory", "bytes", "reserved"},
    [LEVEL_PIXMAP_BYTES] = {"Pixmap cache", "bytes", ""},
    [LEVEL_PIXMAPS_LOADING] = {"Pixmaps loading", "", ""},
    [LEVEL_ANIMATIONS] = {"Animations and timers", "", ""},
};

static TrackId add_track(const Levels *levels, LevelKind kind) {
  Profile *profile = levels->timeline->profile;
  Track track = {levels->part, profile_intern(profile, str_from(TRACKS[kind].name)),
                 profile_intern(profile, str_from(TRACKS[kind].unit)),
                 .series = profile_intern(profile, str_from(TRACKS[kind].series))};
  return (TrackId)VEC_PUSH(&profile->tracks, track);
}

static void set_level(Levels *levels, LevelKind kind, int64_t time_ns, double value) {
  Level *level = &levels->levels[kind];
  TrackPoint *latest = &level->latest;
  bool is_rising = value > latest->value;
  time_ns = MAX(time_ns, latest->time_ns);
  if (!level->exists) {
    latest->track = add_track(levels, kind);
    level->first_ns = time_ns;
  } else if (value == latest->value) {
    return;
  } else if (time_ns > latest->time_ns &&
             (is_rising != level->is_rising || time_ns - level->kept_ns >= STEP_NS)) {
    timeline_add_point(levels->timeline, *latest);
    level->kept_ns = latest->time_ns;
  }
  *level =
      (Level){{time_ns, value, latest->track}, level->first_ns, level->kept_ns, true, is_rising};
}

static void raise_level(Levels *levels, LevelKind kind, int64_t time_ns, double amount) {
  set_level(levels, kind, time_ns, levels->levels[kind].latest.value + amount);
}

// A large item has memory of its own, and small ones lie in pages.
void qml_levels_add_memory(Levels *levels, int64_t time_ns, uint32_t kind, int64_t bytes) {
  if (kind == MEMORY_SMALL_ITEM || kind == MEMORY_LARGE_ITEM)
    raise_level(levels, LEVEL_MEMORY_USED, time_ns, (double)bytes);
  if (kind == MEMORY_HEAP_PAGE || kind == MEMORY_LARGE_ITEM)
    raise_level(levels, LEVEL_MEMORY_RESERVED, time_ns, (double)bytes);
}

static Pixmap *find_pixmap(Levels *levels, Str url) {
  uint32_t *id =
      map_slot(&levels->pixmap_ids, (MapKey){profile_intern(levels->timeline->profile, url), 0});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&levels->pixmaps, (Pixmap){0});
  return &levels->pixmaps.items[*id];
}

// A load in the background has its entry first, and its size later.
static void size_pixmap(Pixmap *pixmap, double bytes) {
  if (pixmap->unsized_count) {
    pixmap->unsized_count--;
    pixmap->bytes += bytes;
  } else {
    pixmap->pending_bytes = bytes;
  }
}

// Qt does not say which of a picture's sizes goes, so their mean does.
static void change_cache(Levels *levels, Pixmap *pixmap, int64_t count) {
  bool is_entry = count && levels->cache_count ? count > levels->cache_count
                                               : pixmap->pending_bytes > 0 || !pixmap->entry_count;
  levels->cache_count = count;
  if (is_entry) {
    pixmap->entry_count++;
    pixmap->unsized_count += pixmap->pending_bytes == 0;
    pixmap->bytes += pixmap->pending_bytes;
    pixmap->pending_bytes = 0;
  } else if (pixmap->entry_count) {
    pixmap->bytes -= floor(pixmap->bytes / pixmap->entry_count--);
    pixmap->unsized_count = MIN(pixmap->unsized_count, pixmap->entry_count);
  }
}

void qml_levels_add_pixmap(Levels *levels, int64_t time_ns, Str url, PixmapEvent event) {
  Pixmap *pixmap = find_pixmap(levels, url);
  Pixmap before = *pixmap;
  uint32_t change = event.change;
  if (change == PIXMAP_SIZE_KNOWN && event.width > 0 && event.height > 0)
    size_pixmap(pixmap, (double)event.width * (double)event.height * BYTES_PER_PIXEL);
  else if (change == PIXMAP_CACHE_CHANGED)
    change_cache(levels, pixmap, event.count);
  else if (change == PIXMAP_LOADING_STARTED)
    pixmap->loading_count++;
  else if (change == PIXMAP_LOADING_FINISHED || change == PIXMAP_LOADING_FAILED)
    pixmap->loading_count -= pixmap->loading_count > 0;
  raise_level(levels, LEVEL_PIXMAP_BYTES, time_ns, pixmap->bytes - before.bytes);
  raise_level(levels, LEVEL_PIXMAPS_LOADING, time_ns,
              (double)pixmap->loading_count - before.loading_count);
}

// Nothing tells of the end of the last animation, but that the next tick does not reach back to it.
void qml_levels_add_animations(Levels *levels, int64_t time_ns, int64_t rate_hz, int64_t count) {
  int64_t gap_ns = time_ns - levels->animations_end_ns;
  if (levels->animations_end_ns && rate_hz > 0 && gap_ns > NS_PER_S / rate_hz + SCREEN_IDLE_NS)
    set_level(levels, LEVEL_ANIMATIONS, levels->animations_end_ns + 1, 0);
  set_level(levels, LEVEL_ANIMATIONS, time_ns, (double)count);
  levels->animations_end_ns = time_ns;
}

// Each track runs from start to end, so that its mean is the whole trace's.
void qml_levels_finish(Levels *levels, TimeRange trace) {
  if (levels->animations_end_ns)
    set_level(levels, LEVEL_ANIMATIONS, levels->animations_end_ns + 1, 0);
  for (LevelKind kind = 0; kind < LEVEL_COUNT; kind++)
    trace.end_ns = MAX(trace.end_ns, levels->levels[kind].latest.time_ns);
  for (const Level *level = levels->levels; level < levels->levels + LEVEL_COUNT; level++) {
    if (!level->exists)
      continue;
    TrackPoint point = level->latest;
    timeline_add_point(levels->timeline, point);
    if (point.time_ns < trace.end_ns)
      timeline_add_point(levels->timeline, (TrackPoint){trace.end_ns, point.value, point.track});
    if (level - levels->levels > LEVEL_MEMORY_RESERVED && trace.start_ns < level->first_ns)
      timeline_add_point(levels->timeline, (TrackPoint){trace.start_ns, 0, point.track});
  }
}

void qml_levels_free(Levels *levels) {
  map_free(&levels->pixmap_ids);
  VEC_FREE(&levels->pixmaps);
}
