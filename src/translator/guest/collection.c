#include "translator/guest/collection.h"

#include "translator/guest/dumps.h"
#include "translator/guest/presence.h"
#include "translator/guest/shadow.h"
#include "translator/host/channel.h"
#include "translator/simulation/simulation.h"

// Each costs two flushes, which a loop that starts and stops could not afford.
enum { MOST_STOPS_OF_SIMULATION = 4 };

enum { PASSED = 1 << 0, PASSED_PROCESS_ON = 1 << 1, PASSED_ON = 1 << 2, PASSED_INSIDE = 1 << 3 };
enum { SIMULATED_EVENTS = CACHE_EVENTS | BRANCH_EVENTS };

static CollectionSettings settings;
static bool is_stand_in, wants_simulation;
static uint32_t process_settings_seen, stop_count;

static bool is_inside(const ThreadCollection *own) {
  return own->is_inside_by_birth || own->open_regions > own->parents_regions;
}

static bool collects(const ThreadCollection *own) {
  if (is_stand_in && !journal->collection.is_on)
    return false;
  if (settings.is_only_inside)
    return own->is_on && is_inside(own);
  bool is_toggled = is_inside(own) && (own->open_regions - own->parents_regions) % 2;
  return own->is_on != is_toggled;
}

Legacy collection_legacy(const Thread *parent, bool is_for_thread) {
  const ThreadCollection *own = &parent->collection;
  Legacy legacy = {.process_settings_seen = journal->collection.settings};
  legacy.is_on = legacy.is_process_on = journal->collection.is_on;
  if (is_stand_in) {
    legacy.is_on = is_for_thread ? !settings.starts_off : own->is_on;
  } else if (settings.includes_spawned) {
    legacy.is_inside = is_inside(own);
    if (own->process_settings_seen == legacy.process_settings_seen)
      legacy.is_on = own->is_on;
  }
  return legacy;
}

void collection_begin_process(Legacy *legacy) {
  journal->collection.is_on = legacy->is_process_on;
  process_settings_seen = legacy->process_settings_seen = 0;
}

void collection_begin_child(Thread *child, Legacy legacy) {
  ThreadCollection *own = &child->collection;
  own->is_on = legacy.is_on;
  own->is_inside_by_birth = legacy.is_inside;
  own->parents_regions = is_stand_in ? 0 : own->open_regions;
  own->process_settings_seen = legacy.process_settings_seen;
  own->is_new = true;
}

// Valgrind starts afresh in a new program. A script's first exec comes before any thread.
uint32_t collection_for_exec(const Thread *thread) {
  if (!thread || is_stand_in)
    return 0;
  Legacy legacy = collection_legacy(thread, false);
  return PASSED | legacy.is_process_on * PASSED_PROCESS_ON | legacy.is_on * PASSED_ON |
         legacy.is_inside * PASSED_INSIDE;
}

Legacy collection_init(uint32_t passed_on) {
  settings = channel_session()->settings.collection;
  is_stand_in = channel_session()->settings.stand_in;
  bool is_on = !settings.starts_off;
  Legacy legacy = {is_stand_in ? !settings.starts_disabled : is_on, is_on, false, 0};
  if (passed_on)
    legacy = (Legacy){passed_on & PASSED_PROCESS_ON, passed_on & PASSED_ON,
                      passed_on & PASSED_INSIDE, 0};
  collection_begin_process(&legacy);
  wants_simulation = is_stand_in ? legacy.is_process_on
                                 : legacy.is_on && (legacy.is_inside || !settings.is_only_inside);
  collection_restart();
  return legacy;
}

bool collection_needs_flush(void) {
  return journal_row_events & SIMULATED_EVENTS && wants_simulation == simulation.is_left_out;
}

void collection_restart(void) {
  simulation.is_left_out = !wants_simulation;
  journal_events = journal_row_events & (wants_simulation ? ~0U : ~(uint32_t)SIMULATED_EVENTS);
}

static bool has_watch(uint8_t watches, WatchKind kind) {
  return watches >> kind & 1;
}

void collection_note_frame(Thread *thread, FunctionId function, uint64_t depth, int change) {
  if (has_watch(function_get(function)->watches, WATCH_COLLECT) &&
      (depth == 1 || settings.is_only_inside))
    thread->collection.open_regions += change;
}

void collection_note_call(Thread *thread, FunctionId function, uint64_t depth) {
  uint8_t watches = function_get(function)->watches;
  thread->collection.entered_watches = depth == 1 ? watches : watches & 1 << WATCH_COLLECT;
}

void collection_note_return(Thread *thread, FunctionId function, uint64_t depth) {
  ThreadCollection *own = &thread->collection;
  if (own->parents_regions > own->open_regions)
    own->parents_regions = own->open_regions;
  if (depth == 0 && has_watch(function_get(function)->watches, WATCH_DUMP_AFTER))
    own->left = function;
}

// Harnesses rely on Callgrind to begin each measurement cold.
static void empty_caches_if_started(Thread *thread) {
  if (channel_session()->settings.stand_in != STAND_IN_CALLGRIND || !journal->collection.is_on)
    return;
  if (process_settings_seen != journal->collection.settings)
    simulation_empty_last_level();
  if (thread->collection.process_settings_seen != journal->collection.settings)
    simulation_empty_first_levels(thread->home);
}

static void follow_process(ThreadCollection *own) {
  uint32_t count = journal->collection.settings;
  if (process_settings_seen != count && !journal->collection.is_on && wants_simulation &&
      stop_count++ < MOST_STOPS_OF_SIMULATION)
    wants_simulation = false;
  if (own->process_settings_seen != count) {
    own->is_on = is_stand_in ? !settings.starts_off : journal->collection.is_on;
    own->parents_regions = is_stand_in ? own->open_regions : own->parents_regions;
  }
  own->process_settings_seen = process_settings_seen = count;
  own->is_new = false;
}

static void follow(Thread *thread) {
  ThreadCollection *own = &thread->collection;
  system_lock();
  if (thread->home->is_taken) {
    SavedStack stack = shadow_close(thread);
    thread_clear_counters(thread);
    shadow_reopen(thread, stack);
    thread->home->is_taken = false;
  }
  empty_caches_if_started(thread);
  follow_process(own);
  wants_simulation |= is_stand_in ? journal->collection.is_on : collects(own);
  if (collects(own) != (thread->area == thread->home))
    thread_change_area(thread, collects(own));
  system_unlock();
}

static void recount_call(Thread *thread, int64_t times) {
  system_lock();
  shadow_recount_call(thread, times);
  system_unlock();
}

// The call itself belongs with what comes after it.
static void follow_call(Thread *thread) {
  uint8_t watches = thread->collection.entered_watches;
  thread->collection.entered_watches = 0;
  recount_call(thread, -1);
  if (has_watch(watches, WATCH_DUMP_BEFORE))
    dumps_take_at(thread, CAUSE_BEFORE, thread->function);
  else if (has_watch(watches, WATCH_ZERO_BEFORE))
    dumps_zero(thread);
  follow(thread);
  recount_call(thread, 1);
}

void collection_settle(Thread *thread) {
  ThreadCollection *own = &thread->collection;
  if (own->left) {
    FunctionId left = own->left;
    own->left = NO_FUNCTION;
    dumps_take_at(thread, CAUSE_AFTER, left);
  }
  if (own->entered_watches)
    follow_call(thread);
  else if (collection_is_stale(thread) || collects(own) != (thread->area == thread->home))
    follow(thread);
}

void collection_switch_process(Thread *thread, bool is_on) {
  presence_stop_all(thread);
  process_switch_set(&journal->collection, is_on, is_stand_in);
  presence_open_cache();
  presence_enter(thread);
}
