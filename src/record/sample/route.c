#include "record/sample/route.h"

#include "record/sample/event_names.h"
#include "record/sample/permissions.h"

#include <errno.h>

static bool check_event(const SampledEvent *event, Error *error) {
  AUTO_ARENA Arena arena = {0};
  int kernel_failure = permissions_try_perf(RIGHT_KERNEL);
  if (kernel_failure && event_needs_kernel(event))
    return error_set(
        error, "the event %s happens in the kernel, which may not be sampled: %s", event->name,
        obstacle_text(&arena, permissions_explain_perf(&arena, RIGHT_KERNEL, kernel_failure)));
  SampledEvent allowed = *event;
  allowed.excludes_kernel |= kernel_failure != 0;
  int failure = perf_events_try(&allowed, PERF_OWN_CHILDREN);
  if (failure != ENOENT && failure != EOPNOTSUPP && failure != ENODEV && failure != EINVAL)
    return true;
  if (permissions_have_counters())
    return error_set(error, "this processor has no counter for the event %s", event->name);
  return error_set(error,
                   "the event %s is not available: this machine has no hardware counters, as is "
                   "usual in a virtual one; software events such as page-faults work, and `quern "
                   "count --cache --branch` simulates misses",
                   event->name);
}

// Returns false only if there is no other way.
static bool open_perf(SampleSettings *settings, pid_t thread, Collector *collector,
                      Detours *detours, Error *error) {
  PerfRight right = settings->target == TARGET_SYSTEM ? RIGHT_WHOLE_SYSTEM : RIGHT_OWN_PROGRAMS;
  int cause = permissions_try_perf(right);
  VEC_EACH (event, &settings->events)
    if (!cause && !check_event(event, error))
      return false;
  if (!cause && (collector->perf = perf_events_open(settings, thread, &cause, error)))
    return true;
  if (!cause)
    return false;
  AUTO_ARENA Arena arena = {0};
  const char *why = obstacle_text(&arena, permissions_explain_perf(&arena, right, cause));
  const char *needer = settings->target == TARGET_SYSTEM ? "sampling the whole system"
                       : settings->events.count          ? "-e"
                       : settings->route == ROUTE_PERF   ? "--route perf"
                                                         : NULL;
  error_set(&detours->no_perf, "%s", why);
  return !needer ||
         error_set(error, "%s needs perf events, which are not allowed: %s", needer, why);
}

bool route_open(SampleSettings *settings, pid_t thread, Collector *collector, Detours *detours,
                Error *error) {
  if (settings->route <= ROUTE_PERF && !open_perf(settings, thread, collector, detours, error))
    return false;
  if (settings->route == ROUTE_ANY)
    settings->route = collector->perf ? ROUTE_PERF : ROUTE_TIMER;
  if (settings->target == TARGET_PROGRAM && settings->may_preload &&
      settings->route != ROUTE_PTRACE) {
    collector->agent = agent_link_open(settings, &detours->no_agent);
  }
  return collector->agent || !settings->wants_frames ||
         error_set(error, "cannot time frames: %s", detours->no_agent.message);
}
