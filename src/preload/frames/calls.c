#include "preload/frames/calls.h"

#include "preload/common/system.h"
#include "preload/frames/interposing.h"
#include "preload/frames/stand_ins.h"
#include "preload/frames/uploads.h"
#include "preload/sampler/outbox.h"

#include <stdlib.h>

// The starts of VkPresentInfoKHR and VkSwapchainCreateInfoKHR.
typedef struct {
  uint32_t type;
  const void *next;
  uint32_t semaphore_count;
  const uint64_t *semaphores;
  uint32_t swapchain_count;
  const uint64_t *swapchains;
} PresentInfo;

typedef struct {
  uint32_t type;
  const void *next;
  uint32_t flags;
  uint64_t surface;
} SwapchainInfo;

enum { MAP_READ_BIT = 1, MAP_WRITE_BIT = 2, GL_COMPILE = 0x1300, GL_WRITE_ONLY = 0x88b9 };

__thread ThreadCalls own_calls;

typedef Word Function(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// NOLINTBEGIN(readability-magic-numbers): they are positions
static Word pass_on(void *real, const Word *a) {
  return ((Function *)real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}
// NOLINTEND(readability-magic-numbers)

static int64_t now_ns(void) {
  return outbox_read_clock(CLOCK_MONOTONIC);
}

// Returns null if it cannot be noted.
static FrameEntry *add_entry(EntryKind kind, int64_t start_ns, uint64_t surface, uint64_t owner) {
  AgentSession *shared = session;
  uint64_t index = shared && !shared->is_over ? frame_log_of(shared)->count++ : FRAME_LOG_SIZE;
  if (index >= FRAME_LOG_SIZE)
    return NULL;
  FrameEntry *entry = &frame_log_of(shared)->entries[index];
  entry->end_ns = now_ns();
  entry->start_ns = start_ns ?: entry->end_ns;
  entry->process_id = own_process_id;
  entry->thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0);
  entry->surface = surface;
  entry->owner = owner;
  entry->totals = own_calls.totals;
  entry->kind = kind;
  return entry;
}

// quern_frame() of quern.h calls this with "QRNFRAME". Compilers never do.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED long labs(long number) {
  const long frame_mark = 0x51524e4652414d45;
  if (number == frame_mark)
    add_entry(ENTRY_MARK, 0, 0, 0);
  return number < 0 ? (long)-(unsigned long)number : number;
}

void calls_note_missed_hook(void) {
  AgentSession *shared = session;
  if (shared)
    frame_log_of(shared)->has_missed_hooks = true;
}

// A thread that draws several windows may draw them all before it shows any.
static bool leaves_drawable(Word next) {
  bool is_change = next && own_calls.drawable && next != own_calls.drawable;
  if (is_change)
    add_entry(ENTRY_LEFT_DRAWABLE, 0, own_calls.drawable, 0);
  return is_change;
}

static void make_current(Word drawable) {
  if (leaves_drawable(drawable))
    gpu_timer_note_change();
  own_calls.drawable = drawable ?: own_calls.drawable;
}

static Word present_gl(EntryKind kind, void *real, const Word *arguments) {
  interposing_update();
  int64_t start_ns = now_ns();
  GpuTimer *timer = leaves_drawable(arguments[1]) ? NULL : gpu_timer_end_frame(kind, real);
  Word result = pass_on(real, arguments);
  gpu_timer_collect(timer, add_entry(kind, start_ns, arguments[1], 0));
  return result;
}

static Word present_vulkan(void *real, const Word *arguments) {
  const PresentInfo *info = (const PresentInfo *)arguments[1];
  int64_t start_ns = now_ns();
  Word result = pass_on(real, arguments);
  for (uint32_t i = 0; i < info->swapchain_count; i++)
    add_entry(ENTRY_VULKAN, start_ns, info->swapchains[i], 0);
  return result;
}

static Word create_swapchain(void *real, const Word *arguments) {
  Word result = pass_on(real, arguments);
  if ((int32_t)result == 0)
    add_entry(ENTRY_SWAPCHAIN, 0, *(const uint64_t *)arguments[3],
              ((const SwapchainInfo *)arguments[1])->surface);
  return result;
}

static Word stall(void *real, const Word *arguments) {
  int64_t start_ns = now_ns();
  Word result = pass_on(real, arguments);
  own_calls.totals.stall_ns += now_ns() - start_ns;
  own_calls.totals.stalls++;
  return result;
}

static void count_upload(const Hook *hook, const Word *arguments) {
  if (hook->data_at && !arguments[hook->data_at])
    return;
  own_calls.totals.uploads++;
  own_calls.totals.upload_bytes += uploads_size(hook, arguments);
}

static Word follow(const Hook *hook, void *real, const Word *arguments) {
  switch (hook->role) {
  case PRESENT_GLX:
  case PRESENT_EGL:
    return present_gl(hook->role == PRESENT_GLX ? ENTRY_GLX : ENTRY_EGL, real, arguments);
  case PRESENT_VULKAN:
    return present_vulkan(real, arguments);
  case CREATE_SWAPCHAIN:
    return create_swapchain(real, arguments);
  case LOOK_UP:
    return WORD(
        stand_in_for((const char *)arguments[hook->name_at], (void *)pass_on(real, arguments)));
  case STALL:
    return stall(real, arguments);
  case MAP:
    if (arguments[hook->size_at + 1] & MAP_READ_BIT)
      return stall(real, arguments);
    if (arguments[hook->size_at + 1] & MAP_WRITE_BIT)
      count_upload(hook, arguments);
    break;
  case MAP_WHOLE:
    if ((uint32_t)arguments[1] != GL_WRITE_ONLY)
      return stall(real, arguments);
    own_calls.totals.uploads++;
    break;
  case MAKE_CURRENT:
    make_current(arguments[1]);
    break;
  case DESTROY_CONTEXT:
  case DESTROY_ALL:
    gpu_timer_forget(hook->role == DESTROY_CONTEXT ? (void *)arguments[1] : NULL);
    break;
  case OPEN_LIST:
  case CLOSE_LIST:
    own_calls.is_in_list = hook->role == OPEN_LIST && (uint32_t)arguments[1] == GL_COMPILE;
    break;
  case CLEAR:
    if (!own_calls.is_in_list)
      gpu_timer_note_drawing();
    break;
  case NAME_ONLY:
    break;
  default:
    count_upload(hook, arguments);
  }
  return pass_on(real, arguments);
}

Word calls_make(const Hook *hook, void *real, const Word *arguments) {
  if (own_calls.is_in_call || !session)
    return pass_on(real, arguments);
  own_calls.is_in_call = true;
  Word result = follow(hook, real, arguments);
  own_calls.is_in_call = false;
  return result;
}
