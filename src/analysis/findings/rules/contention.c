// Threads that are kept out by a mutex or a read-write lock. Waiting on a condition, a semaphore
// or a barrier is how a thread idles, and is left to the rule about idle cores.
#include "analysis/findings/activity.h"

static const double LEAST_SHARE = 0.10;

static const char BLOCKED_HOLDER_REMEDY[] =
    "Do not wait while holding the lock: take what is needed, unlock, and then wait.";

// What the holder does most. A busy one moves about and loses its processor anywhere, so one
// function's lines count together, be they running or runnable.
typedef struct {
  const WaitGroup *main; // The costliest of those; null if no holder was seen.
  int64_t wait_ns, runnable_ns;
} Deed;

static WaitCause state_of(const WaitGroup *group) {
  return group->site.cause == WAIT_RUNNABLE ? WAIT_CAUSE_COUNT : group->site.cause;
}

static Deed find_deed(Arena *arena, const LockRow *row) {
  AUTO_MAP Map by_key = {0};
  Deed *deeds = arena_new(arena, row->holders.sites.count, sizeof *deeds);
  Deed most = {0};
  for (size_t i = 0; i < row->holders.sites.count; i++) {
    const WaitGroup *group = &row->holders.sites.items[i];
    uint32_t *index = map_slot(&by_key, (MapKey){group->site.place.function, state_of(group)});
    if (*index == MAP_ABSENT) {
      *index = (uint32_t)i;
      deeds[i].main = group;
    }
    Deed *deed = &deeds[*index];
    deed->wait_ns += group->wait_ns;
    deed->runnable_ns += group->site.cause == WAIT_RUNNABLE ? group->wait_ns : 0;
    most = deed->wait_ns > most.wait_ns ? *deed : most;
  }
  return most;
}

static bool is_nearly_all(int64_t part, int64_t whole) {
  const double nearly_all = 0.9;
  return (double)part >= nearly_all * (double)whole;
}

static Str describe_holder(Inquiry *inquiry, const LockRow *row, Deed deed) {
  if (!deed.main)
    return STR("");
  StackSite site = deed.main->site;
  site.cause = state_of(deed.main);
  Str detail = STR("");
  if (site.place.function && !is_nearly_all(deed.main->wait_ns, deed.wait_ns)) {
    if (site.place.line)
      detail = str_format(inquiry->arena, ", above all at %s",
                          inquiry_position(inquiry, site.place.file, site.place.line));
    site.place.line = site.callee = 0;
  }
  return str_format(inquiry->arena, " For %s%s of that time its holder is %s%s%s.",
                    is_nearly_all(row->holders.wait_ns, row->waiters.wait_ns) ? "" : "at least ",
                    inquiry_percent(inquiry, (double)deed.wait_ns / (double)row->waiters.wait_ns),
                    is_nearly_all(deed.wait_ns - deed.runnable_ns, deed.wait_ns) ? ""
                                                                                 : "runnable or ",
                    stack_site_text(inquiry->arena, inquiry->profile, &site).data, detail.data);
}

static Str describe_cores(Inquiry *inquiry, const ThreadTimes *times) {
  uint32_t processors = inquiry->profile->processor_count;
  if (processors < 2 || times->elapsed_ns <= 0)
    return STR("");
  return str_format(inquiry->arena, " The run keeps %.1f of %u cores busy.",
                    (double)times->all.cpu_ns / (double)times->elapsed_ns, processors);
}

static Str describe_lock(Inquiry *inquiry, const LockRow *row) {
  Str first = lock_name_has_kind(row) ? row->name
                                      : str_format(inquiry->arena, "%s %s",
                                                   lock_kind_name(row->lock->kind), row->name.data);
  if (row->lock_count == 1)
    return first;
  return str_format(inquiry->arena, "%s or one of %s like it", first.data,
                    inquiry_count(inquiry, (double)(row->lock_count - 1)));
}

static bool is_blocked(const LockRow *row, Deed deed) {
  return deed.main && deed.wait_ns > row->holders.wait_ns / 2 &&
         state_of(deed.main) != WAIT_CAUSE_COUNT;
}

static void find(Inquiry *inquiry) {
  const Activity *activity = activity_of(inquiry);
  LockRows locks = locks_find_by_place(inquiry->arena, activity->locks);
  for (size_t i = 0; i < locks.count; i++) {
    const LockRow *row = &locks.items[i];
    const LockSide *waiters = &row->waiters;
    double share = (double)waiters->wait_ns / activity->active_ns;
    if (!lock_is_exclusion(row->lock) || waiters->wait_ns < LEAST_NOTICED_NS || share < LEAST_SHARE)
      continue;
    Deed deed = find_deed(inquiry->arena, row);
    size_t others = waiters->sites.count - 1;
    Str elsewhere = others ? str_format(inquiry->arena, ", %s of it here",
                                        inquiry_time(inquiry, waiters->sites.items->wait_ns))
                           : STR("");
    Str evidence = str_format(
        inquiry->arena, "%s wait%s %s for the %s%s.%s%s",
        inquiry_plural(inquiry, waiters->thread_count, "thread"),
        waiters->thread_count == 1 ? "s" : "", inquiry_time(inquiry, waiters->wait_ns),
        describe_lock(inquiry, row).data, elsewhere.data, describe_holder(inquiry, row, deed).data,
        describe_cores(inquiry, &activity->times).data);
    inquiry_report(inquiry,
                   (Suspicion){waiters->sites.items->site.place.location, share,
                               .evidence = evidence, .whole = ACTIVE_TIME,
                               .remedy = is_blocked(row, deed) ? BLOCKED_HOLDER_REMEDY : NULL});
  }
}

const Rule CONTENTION_RULE = {
    .kind = "lock-contention",
    .title = "Threads contend for a lock",
    .remedy =
        "Do less while holding the lock, or take it less often. Give each thread its own data "
        "and join the results, or split the data under several locks.",
    .is_of_kernel = true,
    .is_of_time = true,
    .find = find,
};
