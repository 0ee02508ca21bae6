// The numbers of Qt's QML profiler, which its protocol and its .qtd files share.
#pragma once

typedef enum {
  RANGE_PAINTING, // Only Qt Quick 1 has it.
  RANGE_COMPILING,
  RANGE_CREATING,
  RANGE_BINDING,
  RANGE_HANDLING_SIGNAL,
  RANGE_JAVASCRIPT,
  RANGE_KIND_COUNT,
} RangeKind;

typedef enum {
  PIXMAP_SIZE_KNOWN,
  PIXMAP_REFERENCES_CHANGED,
  PIXMAP_CACHE_CHANGED,
  PIXMAP_LOADING_STARTED,
  PIXMAP_LOADING_FINISHED,
  PIXMAP_LOADING_FAILED,
} PixmapChange;

// Each is reported at its end, with the lengths of its stages.
typedef enum {
  SCENE_RENDER_LOOP = 3,     // Synchronising, rendering, swapping.
  SCENE_POLISH_AND_SYNC = 6, // Polishing, waiting, synchronising, animating.
  SCENE_POLISH = 9,          // Without a render thread.
} SceneStep;

enum { SCENE_STAGE_COUNT = 5 };

typedef enum { MEMORY_HEAP_PAGE, MEMORY_LARGE_ITEM, MEMORY_SMALL_ITEM } MemoryKind;
