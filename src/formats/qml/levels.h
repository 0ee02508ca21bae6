// The tracks of a QML program: JavaScript memory, the pixmap cache and animations.
#pragma once
#include "analysis/time_range.h"
#include "formats/qml/events.h"
#include "formats/timeline.h"

typedef enum {
  LEVEL_MEMORY_USED,
  LEVEL_MEMORY_RESERVED,
  LEVEL_PIXMAP_BYTES,
  LEVEL_PIXMAPS_LOADING,
  LEVEL_ANIMATIONS,
  LEVEL_COUNT,
} LevelKind;

typedef struct {
  TrackPoint latest;         // Not yet in the timeline.
  int64_t first_ns, kept_ns; // The second is the time of the last point that is.
  bool exists, is_rising;
} Level;

typedef struct {
  double bytes;         // Of its entries in the cache: one for each size that it was loaded at.
  double pending_bytes; // Of a load that has no entry yet.
  uint32_t entry_count, unsized_count, loading_count;
} Pixmap;

// Zeroed, with the first two set, it is ready.
typedef struct {
  Timeline *timeline;
  PartId part;
  Level levels[LEVEL_COUNT];
  Map pixmap_ids;
  VEC(Pixmap) pixmaps;
  int64_t cache_count, animations_end_ns;
} Levels;

// `bytes` is negative for what is freed.
void qml_levels_add_memory(Levels *levels, int64_t time_ns, uint32_t kind, int64_t bytes);

typedef struct {
  uint32_t change;
  int64_t width, height; // With PIXMAP_SIZE_KNOWN.
  int64_t count; // With PIXMAP_CACHE_CHANGED: of the whole cache. qmlprofiler saves it as 0.
} PixmapEvent;

void qml_levels_add_pixmap(Levels *levels, int64_t time_ns, Str url, PixmapEvent event);

// A tick of the animation timer, whose rate tells how long ago the last one was.
void qml_levels_add_animations(Levels *levels, int64_t time_ns, int64_t rate_hz, int64_t count);

void qml_levels_finish(Levels *levels, TimeRange trace);
void qml_levels_free(Levels *levels);
