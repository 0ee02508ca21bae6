#include "record/sample/collect/dodgers.h"

enum { STAY_NS = 500 * NS_PER_MS };

static bool is_dodging(const Roster *roster, const Followed *thread) {
  int64_t tick_ns = settings_tick_ns();
  int64_t suspect_ns = MAX(tick_ns, settings_period_ns(roster->settings)) + tick_ns;
  return thread->process->has_agent &&
         thread->clocks.running_ns - thread->sampled_clocks.running_ns > suspect_ns &&
         thread->clocks.runnable_ns - thread->sampled_clocks.runnable_ns > tick_ns;
}

static void move_to(Dodgers *dodgers, uint32_t processor, int64_t now_ns) {
  if (!dodgers->stay_until_ns && sched_getaffinity(0, sizeof dodgers->home, &dodgers->home) != 0)
    return;
  cpu_set_t there;
  CPU_ZERO(&there);
  CPU_SET(processor, &there);
  sched_setaffinity(0, sizeof there, &there);
  dodgers->stay_until_ns = now_ns + STAY_NS;
}

void dodgers_visit(Dodgers *dodgers, Roster *roster, int64_t now_ns) {
  VEC_EACH (entry, &roster->threads) {
    Followed *thread = *entry;
    ThreadStat stat;
    if (thread->sight != SIGHT_RUNNING) {
      thread->sampled_clocks = thread->clocks;
    } else if (is_dodging(roster, thread) && proc_read_stat(thread->id, &stat)) {
      thread->sampled_clocks = thread->clocks;
      move_to(dodgers, stat.processor, now_ns);
      return;
    }
  }
  if (dodgers->stay_until_ns && now_ns > dodgers->stay_until_ns) {
    sched_setaffinity(0, sizeof dodgers->home, &dodgers->home);
    dodgers->stay_until_ns = 0;
  }
}
