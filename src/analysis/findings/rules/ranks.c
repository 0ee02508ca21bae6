// A parallel job whose ranks have unequal work, or wait for each other. Shares are of the run less
// MPI's start and end, which would dwarf a short one.
#include "analysis/findings/inquiry.h"
#include "analysis/mpi.h"
#include "base/amount.h"

#include <math.h>

static const double LEAST_SHARE = 0.10;

#define WHOLE "cost between MPI's start and end"

typedef struct Job {
  Inquiry *inquiry;
  Balance balance;
  double run; // Of a mean rank. 0 if the profile is no job.
} Job;

static const Job *job_of(Inquiry *inquiry) {
  if (inquiry->state->job)
    return inquiry->state->job;
  Job *job = arena_new(inquiry->arena, 1, sizeof *job);
  *job = (Job){inquiry, .balance = mpi_balance(inquiry->arena, inquiry->graph, inquiry->measure)};
  const int64_t *sums = job->balance.sum.costs;
  size_t count = job->balance.index.count;
  if (count > 1 && !inquiry->profile->moments.count)
    job->run = ((double)sums[MPI_USE_NONE] + (double)sums[MPI_USE_WAIT]) / (double)count;
  return inquiry->state->job = job;
}

static const char *cost_text(const Job *job, int64_t cost) {
  const Measure *measure = &job->balance.measure;
  return str_format(job->inquiry->arena, "%s%s%s",
                    amount_text(cost, measure_decimals(measure), measure->unit).text,
                    amount_has_scale(measure->unit) ? "" : " ",
                    amount_has_scale(measure->unit) ? "" : inquiry_whole(job->inquiry).data)
      .data;
}

static Str describe(const Job *job, const char *what, const Spread *spread) {
  return str_format(job->inquiry->arena,
                    "%s takes %s in rank %u, %s on average, and %s in rank %u.", what,
                    cost_text(job, spread->greatest), spread->greatest_rank,
                    cost_text(job, spread_mean(spread, &job->balance.index)),
                    cost_text(job, spread->least), spread->least_rank);
}

static bool is_own(const Job *job, FunctionId function) {
  return job->inquiry->state->own.code.functions[function];
}

// A function of the user's answers for the libraries that it calls, but not for MPI, for what they
// call back, or for the want of a core.
static void hide_libraries(const Job *job, View *view) {
  const Profile *profile = job->inquiry->profile;
  Arena *arena = &view->arena;
  bool *functions = arena_new(arena, profile->functions.count, sizeof *functions);
  for (FunctionId id = 1; id < profile->functions.count; id++)
    functions[id] = !is_own(job, id) && profile_wait_cause(profile, id) != WAIT_RUNNABLE;
  for (size_t row = 0; row < profile->calls.count; row++)
    functions[profile->calls.items[row].callee] &= !job->balance.uses[row];
  view_hide(view, (Hidden){functions, arena_new(arena, profile->inlines.count, sizeof(bool))});
}

// By function.
static const LocationId *find_hottest(Arena *arena, const Profile *profile,
                                      const Measure *measure) {
  LocationId *hottest = arena_new(arena, profile->functions.count, sizeof *hottest);
  double *costs = arena_new(arena, profile->locations.count, sizeof *costs);
  for (size_t row = 0; row < profile->costs.count; row++) {
    LocationId location = profile->costs.items[row].location;
    LocationId *best = &hottest[profile->locations.items[location].function];
    costs[location] += (double)measure_value(measure, profile_cost_values(profile, row));
    *best = costs[location] > costs[*best] ? location : *best;
  }
  return hottest;
}

static void find_imbalance(Inquiry *inquiry) {
  const Job *job = job_of(inquiry);
  if (job->run <= 0)
    return;
  const Balance *balance = &job->balance;
  double whole = fmax(job->run, (double)balance->most_work);
  // Ranks with different parts to play may still be level.
  double loss = (double)balance->most_work -
                (double)balance->sum.costs[MPI_USE_NONE] / (double)balance->index.count;
  if (loss / whole < LEAST_SHARE)
    return;
  AUTO_VIEW View view = view_of(inquiry->profile);
  hide_libraries(job, &view);
  AUTO_GRAPH Graph graph = graph_new(&view);
  const LocationId *hottest = find_hottest(&graph.arena, graph.profile, &balance->measure);
  const Spread *spreads =
      ranks_spread_self(&graph.arena, &graph, &balance->index, &balance->measure, balance->threads);
  for (FunctionId id = 1; id < graph.profile->functions.count; id++) {
    double excess =
        (double)spreads[id].greatest - (double)spread_mean(&spreads[id], &balance->index);
    double share = fmin(excess, loss) / whole;
    if (is_own(job, id) && share >= LEAST_SHARE)
      inquiry_report(inquiry, (Suspicion){hottest[id], share,
                                          .evidence = describe(job, "The function", &spreads[id]),
                                          .whole = WHOLE});
  }
}

static void find_waits(Inquiry *inquiry) {
  const Job *job = job_of(inquiry);
  if (job->run <= 0)
    return;
  const Profile *profile = inquiry->profile;
  uint32_t *sites = arena_new(inquiry->arena, profile->calls.count, sizeof *sites);
  FunctionId *callees = arena_new(inquiry->arena, profile->locations.count, sizeof *callees);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    sites[row] = job->balance.uses[row] == MPI_USE_WAIT ? call->site : NO_RANK;
    if (sites[row] != NO_RANK)
      callees[call->site] = call->callee;
  }
  const Spread *spreads =
      ranks_spread(inquiry->arena, inquiry->graph, &job->balance.index, &job->balance.measure,
                   (RankKeys){profile->locations.count, NULL, sites, job->balance.threads});
  for (LocationId id = 1; id < profile->locations.count; id++) {
    double share = (double)spread_mean(&spreads[id], &job->balance.index) / job->run;
    if (share >= LEAST_SHARE)
      inquiry_report(inquiry,
                     (Suspicion){id, share, .whole = WHOLE,
                                 .evidence = describe(job, mpi_call_name(profile, callees[id]).data,
                                                      &spreads[id])});
  }
}

const Rule IMBALANCE_RULE = {
    .kind = "imbalance",
    .title = "Ranks have unequal work",
    .remedy = "Divide the work by its cost, not by the number of items, or hand it out as ranks "
              "come free.",
    .is_of_any_profile = true,
    .find = find_imbalance,
};

const Rule MPI_WAIT_RULE = {
    .kind = "mpi-wait",
    .title = "Ranks wait in MPI",
    .remedy =
        "If one rank hardly waits, the others wait for it: even out the work before this call. If "
        "all do, send fewer and larger messages, or compute while they are under way.",
    .is_of_any_profile = true,
    .find = find_waits,
};
