#include "translator/guest/thread.h"

#include "translator/cache/exits.h"
#include "translator/evidence/tripwires.h"
#include "translator/guest/shadow.h"
#include "translator/host/channel.h"
#include "translator/kernel/signal_mask.h"
#include "translator/stacks/tree.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

static_assert(offsetof(ThreadArea, thread) == AREA_THREAD, "switch.h");
static_assert(offsetof(ThreadArea, resume) == AREA_RESUME, "switch.h");
static_assert(offsetof(ThreadArea, saved_rsp) == AREA_SAVED_RSP, "switch.h");
static_assert(offsetof(ThreadArea, address) == AREA_ADDRESS, "switch.h");
static_assert(offsetof(Thread, flags) == THREAD_FLAGS, "switch.h");
static_assert(offsetof(Thread, pending.number) == THREAD_PENDING_SIGNAL, "switch.h");
static_assert(offsetof(Thread, vector_state) == THREAD_VECTOR_STATE, "switch.h");
static_assert(VECTOR_COMPONENTS == SAVED_VECTOR_COMPONENTS, "switch.h");

// One mapping holds the stack, the Thread and the stack for our signal handler.
enum { THREAD_SIZE = 16 * 1024, SIGNAL_STACK_SIZE = 64 * 1024 };
enum { THREAD_MAPPING_SIZE = THREAD_STACK_SIZE + THREAD_SIZE + SIGNAL_STACK_SIZE };
static_assert(sizeof(Thread) <= THREAD_SIZE, "a Thread fits its place");

// The kernel allows few segments, so each holds more areas than the last.
enum { LARGEST_SEGMENT_AREAS = 64, SEGMENT_LIMIT = 4096 };

// Reading finished areas takes a round trip to the recorder, so a few are let pile up.
enum { HARVEST_BATCH = 4 };

VectorSupport vector_support;

static Thread *threads; // Running, finished and free.
static uint32_t thread_count, last_number;
static _Atomic uint32_t running_count;
static char *segments[SEGMENT_LIMIT];
static uint32_t segment_count, spare_area_count;
static char *spare_areas;
static _Atomic bool has_gs_base;

static ThreadArea *new_area(void) {
  if (thread_count == 0)
    return (ThreadArea *)journal->first_area;
  if (spare_area_count == 0) {
    if (segment_count == SEGMENT_LIMIT)
      channel_fail("the program has over %u threads at once", thread_count);
    Request *request = &journal->request;
    spare_area_count = thread_count < LARGEST_SEGMENT_AREAS ? thread_count : LARGEST_SEGMENT_AREAS;
    spare_areas = channel_new_segment(spare_area_count * journal_area_size, &request->segment);
    segments[segment_count++] = spare_areas;
    request->area_count = spare_area_count;
    channel_request(REQUEST_AREAS);
  }
  return (ThreadArea *)(spare_areas + --spare_area_count * journal_area_size);
}

// A shadow stack that overflows must fault before it reaches the counters.
static ThreadArea *with_guard(ThreadArea *area) {
  SYSTEM_CALL(SYS_mprotect, WORD(area) + AREA_SLOTS_END, PAGE_BYTES, PROT_NONE);
  return area;
}

// It shares the simulator with `home`, so that the caches stay warm.
static ThreadArea *new_idle_area(const ThreadArea *home) {
  ThreadArea *idle = with_guard(system_reserve(journal_area_size));
  if (system_failed(SYSTEM_CALL(SYS_mremap, WORD(home) + AREA_SIMULATION_START, 0,
                                AREA_SLOTS_START - AREA_SIMULATION_START,
                                MREMAP_MAYMOVE | MREMAP_FIXED, WORD(idle) + AREA_SIMULATION_START)))
    channel_fail("cannot map the counters of a thread that does not collect");
  return idle;
}

static void release_idle_area(Thread *thread) {
  if (thread->idle)
    system_release(thread->idle, journal_area_size);
  thread->idle = NULL;
}

static void clear_counters(ThreadArea *area, int advice) {
  system_discard((char *)area + AREA_SLOTS_START, AREA_SLOTS_END - AREA_SLOTS_START, advice);
  if (stacks_are_on())
    system_discard(stack_tree(area), journal_area_size - AREA_TREE_START, advice);
  area->total = 0;
  memset(area->events, 0, sizeof area->events);
}

void thread_clear_counters(Thread *thread) {
  tripwires_rewind();
  clear_counters(thread->home, MADV_REMOVE);
  if (thread->idle)
    clear_counters(thread->idle, MADV_DONTNEED);
}

void thread_change_area(Thread *thread, bool is_home) {
  if (!thread->idle)
    thread->idle = new_idle_area(thread->home);
  ThreadArea *from = thread->area, *to = is_home ? thread->home : thread->idle;
  to->thread = WORD(thread);
  to->address = WORD(to);
  to->process_id = from->process_id;
  to->guest_gs_base = from->guest_gs_base;
  to->rseq_word = from->rseq_word;
  SavedStack stack = shadow_close(thread);
  from->is_settled = true;
  to->is_settled = false;
  thread->area = to;
  system_set_gs_base(WORD(to));
  shadow_init(thread);
  shadow_reopen(thread, stack);
}

static void add_to_list(Thread *thread) {
  thread->home = with_guard(new_area());
  thread->next = threads;
  threads = thread;
  thread_count++;
}

static Thread *find_thread(AreaState state) {
  for (Thread *thread = threads; thread; thread = thread->next)
    if (thread->home->state == state)
      return thread;
  return NULL;
}

static Thread *reuse_thread(void) {
  uint32_t idle_count = thread_count - running_count;
  Thread *thread = idle_count ? find_thread(AREA_FREE) : NULL;
  if (thread || idle_count < HARVEST_BATCH)
    return thread;
  if (channel_request(REQUEST_HARVEST))
    return find_thread(AREA_FREE);
  // With no recorder, stale counters do no harm.
  return find_thread(AREA_FINISHED);
}

static void prepare_area(Thread *thread) {
  thread->area = thread->home;
  thread->collection = (ThreadCollection){0};
  *thread->area =
      (ThreadArea){.thread = WORD(thread), .address = WORD(thread->area), .number = ++last_number};
  shadow_init(thread);
  thread->user_dispatch.is_on = false;
  thread->home->state = AREA_RUNNING;
  running_count++;
}

Thread *thread_new(void) {
  Thread *thread = reuse_thread();
  if (!thread) {
    thread = (Thread *)((char *)system_reserve(THREAD_MAPPING_SIZE) + THREAD_STACK_SIZE);
    add_to_list(thread);
  }
  release_idle_area(thread);
  thread->pending.number = 0;
  thread->may_block_faults = true;
  thread->function = NO_FUNCTION;
  thread->allocation = (Allocation){0};
  thread->is_holding_signals = thread->is_tracing = thread->is_vfork_child = false;
  thread->alternate_stack = thread->disarmed_stack = (stack_t){.ss_flags = SS_DISABLE};
  prepare_area(thread);
  return thread;
}

void thread_discard(Thread *thread) {
  thread->home->presence = PRESENCE_OUTSIDE;
  thread->home->state = AREA_FINISHED;
  running_count--;
}

void thread_note_name(Thread *thread) {
  SYSTEM_CALL(SYS_prctl, PR_GET_NAME, WORD(thread->home->name));
}

Thread *thread_current(void) {
  Thread *thread = NULL;
  if (has_gs_base)
    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(thread) : "i"(AREA_THREAD));
  return thread;
}

static void move_in(Thread *thread) {
  system_set_gs_base(WORD(thread->area));
  has_gs_base = true;
  thread->postponed.numbers = 0;
  thread->home->thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0);
  thread->area->process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  thread->area->parent_process_id = (uint32_t)SYSTEM_CALL(SYS_getppid, 0);
  thread_note_name(thread);
}

void thread_begin(Thread *thread) {
  move_in(thread);
  stack_t stack = {.ss_sp = (char *)thread + THREAD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
  SYSTEM_CALL(SYS_sigaltstack, WORD(&stack));
  thread->area->exit = EXIT_ID_START;
  system_leave_host(thread->fs_base);
  signal_mask_set(thread->mask_at_start);
  switch_start(thread);
}

void thread_exit(Thread *thread, uint64_t status) {
  thread_note_name(thread);
  // A vfork child's parent takes the thread back, however the child ends.
  running_count -= !thread->is_vfork_child;
  switch_exit(status, &thread->home->state, thread->is_vfork_child ? AREA_RUNNING : AREA_FINISHED);
}

void thread_fork(Thread *thread) {
  for (Thread *other = threads, *next; other; other = next) {
    next = other->next;
    release_idle_area(other);
    if (other != thread)
      system_release((char *)other - THREAD_STACK_SIZE, THREAD_MAPPING_SIZE);
  }
  while (segment_count)
    SYSTEM_CALL(SYS_shmdt, WORD(segments[--segment_count]));
  threads = NULL;
  thread_count = last_number = spare_area_count = 0;
  running_count = 0;
  add_to_list(thread);
  prepare_area(thread);
  move_in(thread);
}

static Thread *first_in_use(Thread *thread) {
  while (thread && thread->home->state == AREA_FREE)
    thread = thread->next;
  return thread;
}

Thread *thread_first(void) {
  return first_in_use(threads);
}

Thread *thread_next(const Thread *thread) {
  return first_in_use(thread->next);
}

bool thread_is_alone(void) {
  return running_count == 1;
}
