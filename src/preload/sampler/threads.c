#include "preload/sampler/threads.h"

#include "base/processor.h"
#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/signal_stack.h"
#include "preload/sampler/signals.h"
#include "preload/sampler/ticks.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <threads.h>

enum {
  SIGNAL_STACK_SIZE = 256 << 10, // The program's own handlers may come to use it.
  SPARE_KITS = 1024,             // Threads that end together would queue to unmap theirs.
  LARGEST_FIRST_STACK = 1 << 30,
  THREAD_LIBRARY_FRAMES = 1024,
  THREAD_DESCRIPTOR_SIZE =
      2 * SMALLEST_PAGE, // At the most. It lies at the top of the stack's block.
  THREAD_NAME_SIZE = 16,
};

typedef void *ThreadFunction(void *);

// All that one thread needs, in one mapping, so that the program's allocator stays untouched.
typedef struct {
  char signal_stack[SIGNAL_STACK_SIZE];
  Ticker ticker;
  ThreadFunction *function;
  void *argument;
  size_t stack_size;
  bool seems_to_block;
} Kit;

extern void *__libc_stack_end;

DECLARE_NEXT(pthread_create)
DECLARE_NEXT(thrd_create)

static pthread_key_t kit_key;
static _Atomic(Kit *) spare_kits[SPARE_KITS];

static Kit *take_kit(void) {
  for (size_t i = 0; i < SPARE_KITS; i++) {
    Kit *kit = spare_kits[i] ? atomic_exchange(&spare_kits[i], NULL) : NULL;
    if (kit)
      return kit;
  }
  long address = SYSTEM_CALL(SYS_mmap, 0, sizeof(Kit), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
  return address < 0 ? NULL : (Kit *)address;
}

static void return_kit(Kit *kit) {
  for (size_t i = 0; i < SPARE_KITS; i++)
    if (atomic_compare_exchange_strong(&spare_kits[i], &(Kit *){NULL}, kit))
      return;
  SYSTEM_CALL(SYS_munmap, WORD(kit), sizeof *kit);
}

static Draft describe(MessageKind kind, const Kit *kit, size_t size) {
  Draft draft = outbox_claim(kind, kit->ticker.thread_id, size);
  if (draft.slot.message) {
    draft.slot.message->cpu_ns = outbox_read_clock(CLOCK_THREAD_CPUTIME_ID);
    draft.slot.message->bounds = kit->ticker.bounds;
    draft.slot.message->signal_stack = (StackBounds){WORD(kit), WORD(kit) + SIGNAL_STACK_SIZE};
  }
  return draft;
}

void threads_take_leave(uint32_t flags) {
  Kit *kit = pthread_getspecific(kit_key);
  if (!kit || outbox_is_borrowed())
    return;
  ticks_stop(&kit->ticker);
  Draft draft = describe(MESSAGE_FAREWELL, kit, THREAD_NAME_SIZE);
  Message *message = draft.slot.message;
  if (!message)
    return;
  struct rusage usage = {.ru_nvcsw = 1};
  SYSTEM_CALL(SYS_getrusage, RUSAGE_THREAD, WORD(&usage));
  message->flags = flags | (usage.ru_nvcsw ? 0 : MESSAGE_NEVER_WAITED);
  if (SYSTEM_CALL(SYS_prctl, PR_GET_NAME, WORD(message->bytes)) == 0)
    message->size = THREAD_NAME_SIZE;
  outbox_send(draft);
}

static void end_thread(void *pointer) {
  Kit *kit = pointer;
  if (!session)
    return;
  pthread_setspecific(kit_key, kit);
  threads_take_leave(0);
  pthread_setspecific(kit_key, NULL);
  if (signal_stack_take_back())
    return_kit(kit);
}

// perf's copy of a stack ends at the first page that was never touched, as in an unused buffer.
static void fill_holes(StackBounds bounds) {
  AgentSession *shared = session;
  uint64_t start = shared ? page_start(bounds.top - shared->perf_copy_size) : 0;
  if (shared && shared->perf_copy_size && start >= bounds.low)
    SYSTEM_CALL(SYS_madvise, start, bounds.top - start, MADV_POPULATE_READ);
}

static void equip(Kit *kit, StackBounds bounds) {
  signal_stack_lend(kit->signal_stack, sizeof kit->signal_stack);
  pthread_setspecific(kit_key, kit);
  fill_holes(bounds);
  kit->ticker.bounds = bounds;
  ticks_start(&kit->ticker);
}

Draft threads_adopt_first(size_t message_size) {
  Kit *kit = pthread_key_create(&kit_key, end_thread) == 0 ? take_kit() : NULL;
  if (!kit)
    return (Draft){0};
  struct rlimit limit = {0};
  SYSTEM_CALL(SYS_getrlimit, RLIMIT_STACK, WORD(&limit));
  uint64_t top = WORD(__libc_stack_end) + sizeof(void *);
  equip(kit, (StackBounds){top - (limit.rlim_cur < LARGEST_FIRST_STACK ? limit.rlim_cur
                                                                       : LARGEST_FIRST_STACK),
                           top});
  return describe(MESSAGE_PROGRAM, kit, message_size);
}

Draft threads_adopt_forked(void) {
  Kit *kit = pthread_getspecific(kit_key);
  if (!kit)
    return (Draft){0};
  ticks_start(&kit->ticker);
  return describe(MESSAGE_FORK, kit, 0);
}

// Time that no sample finds is charged to this stack.
static void announce(const Kit *kit, uint64_t entry_pointer, uint64_t return_address) {
  size_t size = kit->ticker.bounds.top - entry_pointer;
  Draft draft = describe(MESSAGE_THREAD, kit, size);
  Message *message = draft.slot.message;
  if (!message)
    return;
  message->pc = WORD(kit->function);
  message->registers[DWARF_STACK_POINTER] = entry_pointer;
  message->known_registers = 1U << DWARF_STACK_POINTER;
#ifdef __aarch64__
  message->registers[DWARF_RETURN_ADDRESS] = return_address;
  message->known_registers |= 1U << DWARF_RETURN_ADDRESS;
#else
  (void)return_address; // It is on the stack.
#endif
  message->size = size;
  __builtin_memcpy(message->bytes, (const void *)entry_pointer, size);
  outbox_send(draft);
}

static __attribute__((noinline)) void begin_thread(Kit *kit, uint64_t entry_pointer,
                                                   uint64_t return_address) {
  uint64_t descriptor = (uint64_t)pthread_self(), top = entry_pointer + THREAD_LIBRARY_FRAMES;
  equip(kit, (StackBounds){descriptor + THREAD_DESCRIPTOR_SIZE - kit->stack_size,
                           top < descriptor ? top : descriptor});
  signals_adopt_thread(kit->seems_to_block);
  announce(kit, entry_pointer, return_address);
}

// It ends in a tail call, and so leaves no frame.
static void *run_thread(void *pointer) {
  Kit *kit = pointer;
  begin_thread(kit, CALLERS_STACK_POINTER - PROCESSOR_CALLS_PUSH * sizeof(void *),
               WORD(__builtin_return_address(0)));
  return kit->function(kit->argument);
}

// Returns null if the thread is to start unseen, as in the child of a bare clone.
static Kit *prepare_thread(const pthread_attr_t *attributes, ThreadFunction *function,
                           void *argument) {
  Kit *kit = session && !outbox_is_borrowed() ? take_kit() : NULL;
  if (!kit)
    return NULL;
  pthread_attr_t usual;
  pthread_attr_init(&usual);
  pthread_attr_getstacksize(attributes ?: &usual, &kit->stack_size);
  pthread_attr_destroy(&usual);
  kit->function = function;
  kit->argument = argument;
  kit->seems_to_block = signals_seem_blocked();
  return kit;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            ThreadFunction *function, void *argument) {
  Kit *kit = prepare_thread(attributes, function, argument);
  if (!kit)
    return next_pthread_create()(thread, attributes, function, argument);
  int failure = next_pthread_create()(thread, attributes, run_thread, kit);
  if (failure)
    return_kit(kit);
  return failure;
}

// The two kinds of function differ only in the width of their result.
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
  Kit *kit = prepare_thread(NULL, (ThreadFunction *)(void *)function, argument);
  if (!kit)
    return next_thrd_create()(thread, function, argument);
  int result = next_thrd_create()(thread, (thrd_start_t)(void *)run_thread, kit);
  if (result != thrd_success)
    return_kit(kit);
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
