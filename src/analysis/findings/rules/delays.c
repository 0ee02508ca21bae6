// Work that is held up by sleeping, or by waiting for input and output.
#include "analysis/findings/activity.h"

static const double LEAST_SHARE = 0.20;

static Str describe(Inquiry *inquiry, const Activity *activity, const WaitGroup *group) {
  Arena *arena = inquiry->arena;
  Str callee = profile_string(inquiry->profile, group->site.callee);
  Str run = STR("");
  if (activity->times.elapsed_ns)
    run = str_format(arena, " The run takes %s, and uses %s of CPU time.",
                     inquiry_time(inquiry, activity->times.elapsed_ns),
                     inquiry_time(inquiry, activity->times.all.cpu_ns));
  return str_format(
      arena, "%s %s%s here for %s%s%s.%s", inquiry_plural(inquiry, group->thread_count, "thread"),
      group->site.cause == WAIT_SLEEP ? "sleep" : "wait", group->thread_count == 1 ? "s" : "",
      inquiry_time(inquiry, group->wait_ns), callee.size ? ", in " : "", callee.data, run.data);
}

static void find_delays(Inquiry *inquiry, WaitCause cause) {
  const Activity *activity = activity_of(inquiry);
  for (size_t i = 0; i < activity->waits.count; i++) {
    const WaitGroup *group = &activity->waits.items[i];
    double delay_ns = activity_delay_ns(activity, group), share = delay_ns / activity->active_ns;
    if (group->site.cause == cause && delay_ns >= LEAST_NOTICED_NS && share >= LEAST_SHARE)
      inquiry_report(inquiry, (Suspicion){group->site.place.location, share,
                                          .evidence = describe(inquiry, activity, group),
                                          .whole = ACTIVE_TIME});
  }
}

static void find_sleeps(Inquiry *inquiry) {
  find_delays(inquiry, WAIT_SLEEP);
}

static void find_io_waits(Inquiry *inquiry) {
  find_delays(inquiry, WAIT_IO);
}

const Rule SLEEPING_RULE = {
    .kind = "sleeping",
    .title = "Time is spent sleeping",
    .remedy = "If the sleep waits for something to happen, wait for that itself, with a condition "
              "or poll(), and go on at once. Otherwise shorten it, or work meanwhile.",
    .is_of_kernel = true,
    .is_of_time = true,
    .find = find_sleeps,
};

const Rule IO_WAIT_RULE = {
    .kind = "io-wait",
    .title = "Time is spent waiting for I/O",
    .remedy = "Unless it is waiting for work, make fewer and larger requests, sync less often, or "
              "keep several requests in flight and work meanwhile.",
    .is_of_kernel = true,
    .is_of_time = true,
    .find = find_io_waits,
};
