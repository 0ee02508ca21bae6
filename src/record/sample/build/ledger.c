#include "record/sample/build/ledger.h"

enum {
  RUNNING_POOL_NS = 256 * NS_PER_MS,
  LEAST_RUNNING_SHARES = 8,
  RUNNING_STRETCH = 3,
  SHORTEST_CLASS_NS = 16000,
  BRIEF_POOL_SHARES = 16,
  BRIEF_POOL_NS = 256 * NS_PER_MS,
  TIMELY_POOL_NS = NS_PER_MS / 2,
  POLLED_BRIEF_STRETCH = 4,
};

struct Share {
  int64_t time_ns, weight_ns, count;
  PathId path;
  LockId lock;
};

// Time is put before the moment at which it was noticed, and within the thread's life.
static void charge(Ledger *ledger, EventId event, Share share, int64_t value_ns) {
  int64_t start_ns = MAX(ledger->start_ns, share.time_ns - value_ns);
  books_charge(ledger->books,
               (Charge){ledger->thread, share.path, start_ns, event, value_ns, share.count});
  locks_add_wait(&ledger->books->locks, (LockWait){start_ns, value_ns, value_ns, share.lock,
                                                   ledger->thread, .stack = share.path});
}

static void charge_mark(Ledger *ledger, PathId place, unsigned mark, int64_t end_ns,
                        int64_t value_ns) {
  if (value_ns <= 0)
    return;
  Share share = {end_ns, .path = paths_mark(&ledger->books->paths, place, mark), .lock = NO_LOCK};
  charge(ledger, mark < WAIT_CAUSE_COUNT ? EVENT_OFF_CPU : EVENT_CPU, share, value_ns);
}

static void add_share(Pool *pool, Share share) {
  VEC_PUSH(&pool->shares, share);
  pool->weight_ns += share.weight_ns;
  pool->heaviest_ns = MAX(pool->heaviest_ns, share.weight_ns);
}

static void share_out(Ledger *ledger, Pool *pool, EventId event, int64_t most_ns) {
  int64_t amount_ns = pool->weight_ns ? MIN(pool->owed_ns, most_ns) : 0, passed_ns = 0,
          given_ns = 0;
  VEC_EACH (share, &pool->shares) {
    passed_ns += share->weight_ns;
    int64_t due_ns = (int64_t)((__int128)amount_ns * passed_ns / MAX(pool->weight_ns, 1));
    charge(ledger, event, *share, due_ns - given_ns);
    given_ns = due_ns;
  }
  pool->owed_ns -= amount_ns;
  pool->shares.count = 0;
  pool->weight_ns = pool->heaviest_ns = 0;
}

// Chance, lost samples and a hypervisor may leave samples short of the time. But where no sampler
// sees the kernel, what they leave is its time.
static void settle_running(Ledger *ledger, int64_t time_ns, bool may_carry) {
  const SampleSettings *settings = ledger->books->settings;
  Pool *pool = &ledger->running;
  bool misses_kernel =
      settings->route == ROUTE_PERF && !settings->sees_kernel && !ledger->has_agent;
  int64_t slack_ns = pool->heaviest_ns;
  share_out(ledger, pool, EVENT_CPU,
            pool->weight_ns * (misses_kernel ? 1 : RUNNING_STRETCH) + slack_ns);
  if (may_carry && pool->owed_ns <= slack_ns)
    return;
  bool is_kernel = misses_kernel && pool->owed_ns > settings_period_ns(settings);
  charge_mark(ledger, ledger->entry, is_kernel ? MARK_KERNEL : MARK_NOT_SAMPLED, time_ns,
              pool->owed_ns);
  pool->owed_ns = 0;
}

void ledger_settle_running(Ledger *ledger, int64_t time_ns) {
  settle_running(ledger, time_ns, false);
}

void ledger_settle_brief_life(Ledger *ledger, int64_t time_ns) {
  Books *books = ledger->books;
  Pool *pool = &ledger->running;
  int64_t tick_ns = settings_tick_ns();
  if (!ledger->has_agent || ledger->all_running_ns >= tick_ns || pool->owed_ns <= 0)
    return;
  if (!pool->shares.count && ledger->glimpse) {
    int64_t count = MAX(1, tick_ns / settings_period_ns(books->settings));
    ledger_add_sample(ledger, time_ns, ledger->glimpse, ledger->glimpse, tick_ns, count);
  }
  BriefLife life = {ledger->thread, ledger->entry,
                    books->profile->threads.items[ledger->thread].name, .end_ns = time_ns,
                    .value_ns = pool->owed_ns};
  if (!pool->shares.count) {
    VEC_PUSH(&books->brief_lives, life);
    pool->owed_ns = 0;
  }
  // Perf events do not fall at random in so short a life, and their samples stand for no other.
  VEC_EACH (share, &pool->shares) {
    life.path = share->path;
    life.value_ns = share->weight_ns - pool->owed_ns / (int64_t)pool->shares.count;
    if (share->weight_ns >= tick_ns)
      VEC_PUSH(&books->brief_lives, life);
  }
}

static void settle_runnable(Ledger *ledger) {
  charge_mark(ledger, ledger->last_place ?: ledger->entry, WAIT_RUNNABLE,
              ledger->runnable_start_ns + ledger->runnable_ns, ledger->runnable_ns);
  ledger->runnable_ns = 0;
}

static bool owes_runnable(const Ledger *ledger) {
  return ledger->runnable_ns >= settings_period_ns(ledger->books->settings);
}

void ledger_add_sample(Ledger *ledger, int64_t time_ns, PathId place, PathId path,
                       int64_t weight_ns, int64_t count) {
  add_share(&ledger->running, (Share){time_ns, weight_ns, count, path, NO_LOCK});
  ledger->last_place = place ?: ledger->last_place;
  if (owes_runnable(ledger))
    settle_runnable(ledger);
}

void ledger_add_running(Ledger *ledger, int64_t end_ns, int64_t duration_ns) {
  Pool *pool = &ledger->running;
  pool->owed_ns += duration_ns;
  ledger->all_running_ns += duration_ns;
  // Time can stray within a pool, so where it must fall in the right frame, pools are small.
  const SampleSettings *settings = ledger->books->settings;
  int64_t least_ns = !settings->wants_frames ? RUNNING_POOL_NS
                     : settings->sees_kernel ? 0
                                             : LEAST_RUNNING_SHARES * settings_tick_ns();
  int64_t enough_ns = MAX(least_ns, LEAST_RUNNING_SHARES * settings_period_ns(settings));
  if (pool->owed_ns >= enough_ns)
    settle_running(ledger, end_ns, true);
}

void ledger_add_runnable(Ledger *ledger, int64_t end_ns, int64_t duration_ns, PathId place) {
  if (place) {
    charge_mark(ledger, place, WAIT_RUNNABLE, end_ns, duration_ns);
    return;
  }
  if (!ledger->runnable_ns)
    ledger->runnable_start_ns = end_ns - duration_ns;
  ledger->runnable_ns += duration_ns;
}

static void pass_wait(Ledger *ledger, WaitPlace where) {
  if (owes_runnable(ledger))
    settle_runnable(ledger);
  ledger->last_place = ledger->last_place ?: where.place;
}

static void charge_wait(Ledger *ledger, int64_t end_ns, int64_t duration_ns, WaitPlace where) {
  if (where.path)
    charge(ledger, EVENT_OFF_CPU, (Share){end_ns, .path = where.path, .lock = where.lock},
           duration_ns);
  else
    charge_mark(ledger, ledger->entry, WAIT_OTHER, end_ns, duration_ns);
}

void ledger_add_wait(Ledger *ledger, int64_t end_ns, int64_t duration_ns, WaitPlace where) {
  pass_wait(ledger, where);
  charge_wait(ledger, end_ns, duration_ns, where);
}

// Polling finds waiting time as what the clocks leave, so that also holds what a hypervisor took.
static void settle_brief(Ledger *ledger, size_t length) {
  Pool *pool = &ledger->brief[length];
  int64_t time_ns = pool->latest_ns;
  int64_t unshared = (int64_t)pool->shares.count;
  VEC_EACH (share, &pool->shares) {
    int64_t count = pool->owed_wakeups / unshared--;
    ledger_add_wakeups(ledger, share->time_ns, count, (WaitPlace){.path = share->path});
    pool->owed_wakeups -= count;
  }
  bool is_exact = ledger->books->settings->route == ROUTE_PERF;
  share_out(ledger, pool, EVENT_OFF_CPU,
            is_exact ? pool->owed_ns : POLLED_BRIEF_STRETCH * pool->weight_ns);
  WaitPlace where = is_exact ? ledger->last_brief[length] : (WaitPlace){0};
  if (is_exact && !where.path && length + 1 < BRIEF_CLASSES)
    where = ledger->last_brief[length + 1];
  if (is_exact && !where.path && length > 0)
    where = ledger->last_brief[length - 1];
  charge_wait(ledger, time_ns, pool->owed_ns, where);
  ledger_add_wakeups(ledger, time_ns, pool->owed_wakeups, where);
  pool->owed_ns = pool->owed_wakeups = 0;
}

void ledger_add_wakeups(Ledger *ledger, int64_t time_ns, int64_t count, WaitPlace where) {
  if (count > 0 && ledger->books->settings->wants_wakeups)
    books_charge_wakeups(ledger->books, ledger->thread,
                         where.path ?: paths_mark(&ledger->books->paths, ledger->entry, WAIT_OTHER),
                         time_ns, count);
}

void ledger_add_brief(Ledger *ledger, BriefWaits waits) {
  size_t length = 0;
  for (int64_t limit_ns = SHORTEST_CLASS_NS;
       waits.length_ns > limit_ns && length + 1 < BRIEF_CLASSES; limit_ns *= 2)
    length++;
  Pool *pool = &ledger->brief[length];
  if (waits.where.path) {
    pass_wait(ledger, waits.where);
    ledger->last_brief[length] = waits.where;
    add_share(pool, (Share){waits.time_ns, waits.weight_ns, .path = waits.where.path,
                            .lock = waits.where.lock});
  }
  pool->owed_ns += waits.total_ns;
  pool->owed_wakeups += waits.wakeups;
  pool->latest_ns = waits.time_ns;
  const SampleSettings *settings = ledger->books->settings;
  bool must_be_timely = settings->wants_frames && settings->route == ROUTE_PERF;
  if (pool->shares.count >= BRIEF_POOL_SHARES ||
      pool->owed_ns >= (must_be_timely ? TIMELY_POOL_NS : BRIEF_POOL_NS))
    settle_brief(ledger, length);
}

void ledger_close(Ledger *ledger, int64_t end_ns) {
  ledger_settle_brief_life(ledger, end_ns);
  ledger_settle_running(ledger, end_ns);
  settle_runnable(ledger);
  VEC_FREE(&ledger->running.shares);
  for (size_t length = 0; length < BRIEF_CLASSES; length++) {
    settle_brief(ledger, length);
    VEC_FREE(&ledger->brief[length].shares);
  }
}
