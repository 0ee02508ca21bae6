#include "record/sample/method.h"

#include "base/amount.h"
#include "record/sample/permissions.h"

#include <math.h>
#include <sys/utsname.h>

enum { NEGLIGIBLE_ONE_IN = 20, NEGLIGIBLE_NS = 20 * NS_PER_MS, PERCENT = 100 };

typedef struct {
  int64_t cpu_ns, unsampled_ns;
} Totals;

static Totals add_up(const Profile *profile, const Yield *yield) {
  Totals totals = {.unsampled_ns = -yield->borrowed_ns};
  for (size_t row = 0; row < profile->samples.count; row++) {
    const int64_t *values = profile_sample_values(profile, row);
    totals.cpu_ns += values[EVENT_CPU];
    totals.unsampled_ns += values[EVENT_SAMPLES] ? 0 : values[EVENT_CPU];
  }
  return totals;
}

static Str describe_method(Arena *arena, const SampleSettings *settings, const Yield *yield,
                           Totals totals) {
  double tick_hz = (double)NS_PER_S / (double)MAX(settings_tick_ns(), settings_period_ns(settings));
  if (settings->route == ROUTE_PERF)
    return str_format(arena, "perf events at %u Hz, %s kernel stacks%s", settings->frequency_hz,
                      settings->sees_kernel ? "with" : "without",
                      yield->deep_ns
                          ? str_format(arena, "; timers at %.0f Hz for stacks over %u KiB", tick_hz,
                                       (unsigned)(settings->perf_copy_size >> 10))
                                .data
                          : "");
  if (settings->route == ROUTE_TIMER && !yield->has_agent)
    return STR("polling of /proc alone, without perf events");
  int64_t sampled_ns = totals.cpu_ns - totals.unsampled_ns;
  const char *way = settings->route == ROUTE_TIMER ? "CPU-time timers" : "ptrace stops";
  if (!sampled_ns)
    return str_format(arena, "%s, without perf events", way);
  // Over a few samples, the ratio says less than the tick does.
  double rate_hz = (double)yield->direct_count * NS_PER_S / (double)sampled_ns;
  return str_format(arena, "%s at %.0f Hz, without perf events", way,
                    settings->route == ROUTE_TIMER ? fmin(rate_hz, tick_hz) : rate_hz);
}

// Before then, a timer's signal was raised in the middle of a system call.
static bool timers_may_interrupt(void) {
  struct utsname system;
  return uname(&system) == 0 && strverscmp(system.release, "5.10") < 0;
}

static void warn_of_route(Profile *profile, const SampleSettings *settings, const Detours *detours,
                          const Yield *yield) {
  if (*detours->no_perf.message)
    profile_warn(profile,
                 "without perf events there are no kernel stacks, the rate is at most the kernel's "
                 "tick, and the timeline is coarse: %s",
                 detours->no_perf.message);
  if (*detours->no_agent.message)
    profile_warn(profile, "quern's library could not be preloaded, so %s: %s",
                 settings->route == ROUTE_PERF ? "very deep stacks are unverified"
                                               : "running threads have no stacks",
                 detours->no_agent.message);
  if (settings->route == ROUTE_PTRACE)
    profile_warn(profile, PTRACE_WARNING);
  if (yield->has_agent && timers_may_interrupt())
    profile_warn(profile, "before Linux 5.10, a timer's signal can end a system call early with "
                          "EINTR; --no-preload avoids that");
}

static void warn_of_unsampled(Profile *profile, const SampleSettings *settings, const Yield *yield,
                              const Troubles *troubles, Totals totals) {
  if (yield->borrowed_ns > totals.cpu_ns / NEGLIGIBLE_ONE_IN)
    profile_warn(profile,
                 "%s of CPU time (%.0f%%) is of threads that ended before a sample, and has the "
                 "stacks of like threads that had one",
                 amount_text(yield->borrowed_ns, 0, STR("ns")).text,
                 PERCENT * (double)yield->borrowed_ns / (double)totals.cpu_ns);
  if (totals.unsampled_ns < MAX(totals.cpu_ns / NEGLIGIBLE_ONE_IN, NEGLIGIBLE_NS))
    return;
  const char *why =
      "threads that ran for less than a period have no samples; -F takes them more often";
  if (troubles->lost_samples || troubles->lost_uncounted_samples || troubles->was_denied_stops)
    why = "samples are missing, for the reason that follows";
  else if (settings->route == ROUTE_PERF && !settings->sees_kernel)
    why = "time in the kernel has a caller only where quern's library is preloaded, and brief "
          "threads have no samples; `quern doctor` says how to allow kernel stacks";
  else if (settings->route == ROUTE_TIMER && yield->has_agent)
    why =
        "without perf events, threads that end between two ticks have no samples, nor have static "
        "or sandboxed programs; --route ptrace reaches those";
  else if (settings->route == ROUTE_TIMER)
    why =
        "without perf events, only a dynamic program that quern starts can be sampled as it runs; "
        "--route ptrace samples any, but can cut its reads and writes short";
  profile_warn(profile, "%s of CPU time (%.0f%%) has no stack: %s",
               amount_text(totals.unsampled_ns, 0, STR("ns")).text,
               PERCENT * (double)totals.unsampled_ns / (double)totals.cpu_ns, why);
}

static void warn_of_troubles(Profile *profile, const SampleSettings *settings,
                             const Troubles *troubles) {
  AUTO_ARENA Arena arena = {0};
  if (troubles->lost_samples || troubles->lost_uncounted_samples)
    profile_warn(profile, "%s samples were lost, as quern did not keep up; lower -F",
                 troubles->lost_uncounted_samples
                     ? "some"
                     : decimal_grouped((int64_t)troubles->lost_samples, 0).text);
  if (troubles->lost_records || troubles->lost_uncounted_records)
    profile_warn(profile,
                 "%s records of switches, forks and mappings were lost, so some threads' times "
                 "and names may be wrong",
                 troubles->lost_uncounted_records
                     ? "some"
                     : decimal_grouped((int64_t)troubles->lost_records, 0).text);
  if (troubles->throttles)
    profile_warn(profile, "the kernel throttled sampling %s times; lower -F",
                 decimal_grouped((int64_t)troubles->throttles, 0).text);
  if (troubles->was_denied_looks)
    profile_warn(
        profile, "some waits have no stacks or causes: %s",
        obstacle_text(&arena, permissions_explain_inspecting(&arena, "sample", settings->process)));
  if (troubles->was_denied_stops)
    profile_warn(
        profile, "some threads could not be stopped, and have no samples: %s",
        obstacle_text(&arena, permissions_explain_stopping(&arena, "sample", settings->process)));
  if (troubles->escaped_process)
    profile_warn(profile,
                 "perf events may not follow a set-uid or privileged program, so the time of "
                 "process %u and its children is missing; --route timer measures its total, and "
                 "`sudo quern sample -a` samples it",
                 troubles->escaped_process);
}

void method_describe(Profile *profile, const SampleSettings *settings, const Detours *detours,
                     const Troubles *troubles, const Yield *yield) {
  AUTO_ARENA Arena arena = {0};
  Totals totals = add_up(profile, yield);
  profile->method = profile_intern(profile, describe_method(&arena, settings, yield, totals));
  warn_of_route(profile, settings, detours, yield);
  warn_of_unsampled(profile, settings, yield, troubles, totals);
  warn_of_troubles(profile, settings, troubles);
}
