#include "bench/rounds.h"

#include "base/time_units.h"

#include <math.h>
#include <sched.h>
#include <time.h>

// So many rounds must agree on a change, or on there being none.
enum { AGREEING_ROUNDS = 3 };

// As shares of the base: a round can tell if it is no vaguer than the first, and needs no second
// opinion if it is within the other.
static const double MOST_VAGUENESS = 0.08, NO_RISE = 0.015;

void rounds_keep(Score *score, const Runs *round) {
  if (score->round_count < MOST_KEPT_ROUNDS)
    score->rounds[score->round_count++] = *round;
  if (!score->runs.runs ||
      runs_value(round) + runs_error(round) < runs_value(&score->runs) + runs_error(&score->runs))
    score->runs = *round;
}

static double vagueness_of(const Gauge *gauge, const Runs *base, const Runs *new) {
  return runs_scatter(gauge, base, new) + fabs(runs_drift(base, new));
}

static const Runs *find_match(const Gauge *gauge, const Score *base, const Runs *round) {
  const Runs *match = &base->runs;
  for (const Runs *other = base->rounds; other < base->rounds + base->round_count; other++)
    if (vagueness_of(gauge, other, round) < vagueness_of(gauge, match, round))
      match = other;
  return match;
}

void rounds_compare(Tally *tally, const Gauge *gauge, const Score *base, const Runs *round,
                    Score *score) {
  if (tally->is_settled)
    return;
  const Runs *match = find_match(gauge, base, round);
  Difference difference = runs_compare(gauge, match, round);
  double before = (double)difference.of[SIDE_BASE], after = (double)difference.of[SIDE_NEW];
  double vagueness = vagueness_of(gauge, match, round), floor = (double)gauge->least_change;
  bool is_clear = difference_is_clear(difference);
  if (!tally->best[is_clear].new.runs || vagueness < tally->best[is_clear].vagueness) {
    tally->best[is_clear].base = *match;
    tally->best[is_clear].new = *round;
    tally->best[is_clear].vagueness = vagueness;
  }
  tally->rounds++;
  if (is_clear) // No spell explains a doubling.
    tally->is_settled =
        ++tally->clear_rounds == AGREEING_ROUNDS || after > 2 * before || before > 2 * after;
  else if (vagueness < fmax(MOST_VAGUENESS * before, 2 * floor))
    tally->is_settled =
        ++tally->calm_rounds == AGREEING_ROUNDS ||
        after - before - fmin(0, runs_drift(match, round)) < fmax(NO_RISE * before, floor / 2);
  bool counts_as_clear = tally->is_settled ? is_clear : 2 * tally->clear_rounds >= tally->rounds;
  score->base = tally->best[counts_as_clear].base;
  score->runs = tally->best[counts_as_clear].new;
}

static int64_t thread_time_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * NS_PER_S + now.tv_nsec;
}

// It keeps all of a core's adders busy, so sharing the core slows it more than it does most
// programs. A change to it blurs comparisons with older baselines.
static int64_t time_task(void) {
  const uint64_t steps = 400000;
  uint64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
  int64_t start_ns = thread_time_ns();
  for (uint64_t i = 0; i < steps; i++) {
    a += i;
    b ^= i;
    c += a;
    d ^= b;
    e -= i;
    f += c;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
  return thread_time_ns() - start_ns;
}

int64_t rounds_measure_pace(int processor) {
  cpu_set_t allowed, chosen;
  CPU_ZERO(&chosen);
  CPU_SET((size_t)processor, &chosen);
  bool has_moved = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                   sched_setaffinity(0, sizeof chosen, &chosen) == 0;
  int64_t time_ns = time_task();
  if (has_moved)
    sched_setaffinity(0, sizeof allowed, &allowed);
  return time_ns;
}
