#include "preload/frames/gpu_timer.h"

#include "base/time_units.h"
#include "preload/frames/libraries.h"

#include <string.h>

enum { MOST_CONTEXTS = 16, FRAMES_IN_FLIGHT = 8, FRAMES_READ_TOGETHER = 4 };
enum {
  TENTHS = 10,
  VERSION_WITHOUT_EXTENSION_LIST = 30,
  VERSION_WITH_TIMERS = 33,
  VERSION_WITH_QUERY_BUFFERS = 44
};
enum {
  GL_VERSION = 0x1f02,
  GL_EXTENSIONS = 0x1f03,
  GL_QUERY_RESULT = 0x8866,
  GL_QUERY_RESULT_AVAILABLE = 0x8867,
  GL_TIMESTAMP = 0x8e28,
  GL_QUERY_BUFFER_BINDING = 0x9193,
};

typedef void *CurrentContext(void);
typedef void *LookUp(const char *name);
typedef void Naming(int32_t count, uint32_t *names);

// A context is current in one thread at a time, so only `context` is shared.
struct GpuTimer {
  void *_Atomic context;
  void (*stamp)(uint32_t query, uint32_t target); // Null if the context has no timers.
  void (*read)(uint32_t query, uint32_t what, uint64_t *value);
  void (*get_integer)(uint32_t what, int32_t *value); // Null if it has no query buffers.
  struct {
    uint32_t begin, end;
  } queries[FRAMES_IN_FLIGHT];
  FrameEntry *entries[FRAMES_IN_FLIGHT];
  uint32_t ended, collected; // Counts of frames.
  bool has_begun;
};

static GpuTimer timers[MOST_CONTEXTS];

static __thread struct {
  const void *present; // What the next two were found for.
  CurrentContext *current_context;
  LookUp *look_up;
} own;

__thread bool gpu_timer_awaits_drawing;

static GpuTimer *find_timer(void *context) {
  for (GpuTimer *timer = timers; context && timer < timers + MOST_CONTEXTS; timer++)
    if (timer->context == context)
      return timer;
  return NULL;
}

// Returns the suffix of the functions' names, or null if there are none.
static const char *find_support(GpuTimer *timer) {
  const char *(*get_string)(uint32_t what) = own.look_up("glGetString");
  const char *version = get_string ? get_string(GL_VERSION) : NULL;
  if (!version || strlen(version) < strlen("3.3"))
    return NULL;
  bool is_embedded = !strncmp(version, "OpenGL ES", strlen("OpenGL ES"));
  int tenths = is_embedded ? 0 : (version[0] - '0') * TENTHS + version[2] - '0';
  timer->get_integer = tenths >= VERSION_WITH_QUERY_BUFFERS ? own.look_up("glGetIntegerv") : NULL;
  if (tenths >= VERSION_WITH_TIMERS)
    return "";
  const char *extensions =
      tenths < VERSION_WITHOUT_EXTENSION_LIST ? get_string(GL_EXTENSIONS) : NULL;
  if (!extensions ||
      !strstr(extensions, is_embedded ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query"))
    return NULL;
  return is_embedded ? "EXT" : "";
}

// Older OpenGL lets a program choose names without asking, and those that it chooses are small.
static void take_names(GpuTimer *timer, Naming *generate, Naming *discard) {
  enum { LEFT_FREE = 1024 };
  uint32_t names[LEFT_FREE + 2 * FRAMES_IN_FLIGHT];
  generate(sizeof names / sizeof *names, names);
  discard(LEFT_FREE, names);
  memcpy(timer->queries, names + LEFT_FREE, sizeof timer->queries);
}

static void prepare(GpuTimer *timer) {
  timer->stamp = NULL;
  timer->ended = timer->collected = 0;
  timer->has_begun = false;
  const char *suffix = find_support(timer);
  if (!suffix)
    return;
  Naming *generate = own.look_up(*suffix ? "glGenQueriesEXT" : "glGenQueries");
  timer->read = own.look_up(*suffix ? "glGetQueryObjectui64vEXT" : "glGetQueryObjectui64v");
  Naming *discard = own.look_up(*suffix ? "glDeleteQueriesEXT" : "glDeleteQueries");
  if (!generate || !discard || !timer->read)
    return;
  take_names(timer, generate, discard);
  timer->stamp = own.look_up(*suffix ? "glQueryCounterEXT" : "glQueryCounter");
}

static GpuTimer *add_timer(void *context) {
  for (GpuTimer *timer = timers; context && timer < timers + MOST_CONTEXTS; timer++)
    if (atomic_compare_exchange_strong(&timer->context, &(void *){NULL}, context)) {
      prepare(timer);
      return timer;
    }
  return NULL;
}

// Drawing in a context that shows nothing begins no frame.
void gpu_timer_begin_frame(void) {
  GpuTimer *timer = find_timer(own.current_context());
  if (!timer)
    return;
  gpu_timer_awaits_drawing = false;
  if (timer->stamp && !timer->has_begun && timer->ended - timer->collected < FRAMES_IN_FLIGHT) {
    timer->stamp(timer->queries[timer->ended % FRAMES_IN_FLIGHT].begin, GL_TIMESTAMP);
    timer->has_begun = true;
  }
}

void gpu_timer_note_change(void) {
  gpu_timer_awaits_drawing = own.current_context && own.look_up;
}

GpuTimer *gpu_timer_end_frame(EntryKind kind, const void *present) {
  bool is_glx = kind == ENTRY_GLX;
  if (own.present != present) {
    own.present = present;
    own.current_context =
        libraries_find_beside(present, is_glx ? "glXGetCurrentContext" : "eglGetCurrentContext");
    own.look_up =
        libraries_find_beside(present, is_glx ? "glXGetProcAddressARB" : "eglGetProcAddress");
  }
  gpu_timer_note_change();
  void *context = gpu_timer_awaits_drawing ? own.current_context() : NULL;
  GpuTimer *timer = find_timer(context) ?: add_timer(context);
  if (timer && timer->has_begun)
    timer->stamp(timer->queries[timer->ended % FRAMES_IN_FLIGHT].end, GL_TIMESTAMP);
  return timer;
}

// With a buffer bound for results, the place for one would be taken for an offset into that.
static bool may_read(const GpuTimer *timer) {
  int32_t buffer = 0;
  if (timer->get_integer)
    timer->get_integer(GL_QUERY_BUFFER_BINDING, &buffer);
  return !buffer;
}

// A counter that was reset meanwhile gives nonsense.
static bool collect_oldest(GpuTimer *timer) {
  const uint64_t longest_ns = UINT64_C(60) * NS_PER_S;
  size_t slot = timer->collected % FRAMES_IN_FLIGHT;
  uint64_t is_available = 0, begin_ns = 0, end_ns = 0;
  timer->read(timer->queries[slot].end, GL_QUERY_RESULT_AVAILABLE, &is_available);
  if (!is_available)
    return false;
  timer->read(timer->queries[slot].begin, GL_QUERY_RESULT, &begin_ns);
  timer->read(timer->queries[slot].end, GL_QUERY_RESULT, &end_ns);
  if (timer->entries[slot] && begin_ns && end_ns - begin_ns < longest_ns)
    timer->entries[slot]->gpu_ns = (int64_t)(end_ns - begin_ns);
  timer->collected++;
  return true;
}

void gpu_timer_collect(GpuTimer *timer, FrameEntry *entry) {
  if (!timer)
    return;
  if (timer->has_begun)
    timer->entries[timer->ended++ % FRAMES_IN_FLIGHT] = entry;
  timer->has_begun = false;
  bool goes_on = timer->ended - timer->collected >= FRAMES_READ_TOGETHER && may_read(timer);
  while (goes_on)
    goes_on = collect_oldest(timer) && timer->collected != timer->ended;
}

void gpu_timer_forget(void *context) {
  for (GpuTimer *timer = timers; timer < timers + MOST_CONTEXTS; timer++)
    if (!context || timer->context == context)
      timer->context = NULL;
}
