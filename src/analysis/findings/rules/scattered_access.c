// Accesses that keep missing the cache and use little of each line that they fetch. A sequential
// stream may miss as often, if its loads are wide or unrolled, but it uses all that it fetches.
#include "analysis/findings/regions.h"

#include <math.h>

static const double LEAST_SHARE = 0.05; // Of the misses alone.
static const double LEAST_RATE = 0.25, MOST_USED = 1.0 / 3;
static const double LEAST_STEP_SHARE = 0.002, MOST_RIDING_RATE = 0.05;
// Where sizes are unknown, a stream of 32-byte loads has to be ruled out by its rate of a half.
static const double LEAST_BLIND_RATE = 0.52;
enum { LEAST_MISSES = 10000, USUAL_LINE_BYTES = 64 };

typedef struct {
  EventId reads, writes, read_misses, write_misses, last_read_misses, last_write_misses;
} Events;

typedef struct {
  double accesses, misses, last_misses;
} Traffic;

static void add_traffic(Traffic *traffic, const Events *events, const int64_t *values) {
  traffic->accesses += (double)values[events->reads] + (double)values[events->writes];
  traffic->misses += (double)values[events->read_misses] + (double)values[events->write_misses];
  traffic->last_misses +=
      (double)values[events->last_read_misses] + (double)values[events->last_write_misses];
}

static double share_of_misses(const Inquiry *inquiry, Traffic traffic) {
  return inquiry_share_of_count(inquiry, FIRST_LEVEL_MISS_CYCLES * traffic.misses +
                                             LAST_LEVEL_MISS_CYCLES * traffic.last_misses);
}

// A store to what the same instructions have just read uses no more of the line.
static bool writes_back(const Region *region, const Step *store) {
  if (store->form->flags & FORM_READS)
    return false;
  for (const Step *step = region->steps.items; step < store; step++)
    if (step->form && step->form->flags & FORM_READS && step->form->base == store->form->base &&
        step->form->offset == store->form->offset)
      return true;
  return false;
}

// What an instruction reads without missing may be the rest of a line that another has fetched.
static double count_riding_bytes(const Events *events, const Step *step) {
  Traffic one = {0};
  add_traffic(&one, events, step->values);
  bool rides = step->form && step->form->base && step->form->flags & FORM_READS &&
               !(step->form->flags & FORM_IS_IN_FRAME) &&
               one.misses <= MOST_RIDING_RATE * one.accesses;
  return rides ? step->form->size * one.accesses : 0;
}

// Those of the region's inner loops, and of the user's functions that it calls.
static double count_bytes_used_within(Inquiry *inquiry, const Region *region,
                                      const Events *events) {
  const Graph *graph = inquiry->graph;
  double bytes = 0;
  Steps steps = regions_steps_of(inquiry, region->function);
  for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
    const Loop *loop = loop_at(inquiry->loops, step->location);
    if (loop && loop->parent == region->loop)
      bytes += count_riding_bytes(events, step);
  }
  BUCKET_EACH (row, &graph_index(graph)->links.edges_from, region->function) {
    const Call *call = &graph->profile->calls.items[*row];
    if (!call->count || inquiry_call_weight(inquiry, *row) < LEAST_STEP_SHARE ||
        loop_at(inquiry->loops, call->site) != region->loop)
      continue;
    double part = (double)call->count / (double)graph->calls[call->callee];
    steps = regions_steps_of(inquiry, call->callee);
    for (const Step *step = steps.items; step < steps.items + steps.count; step++)
      bytes += part * count_riding_bytes(events, step);
  }
  return bytes;
}

// The part of the fetched lines that is used: `bytes`, and all that goes through the same register.
static double find_used(const Region *region, const Events *events, const Step *missing,
                        double bytes) {
  Traffic all = {0};
  for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
       step++) {
    if (!step->form || !step->form->size || step->form->base != missing->form->base)
      continue;
    double before = all.accesses; // A gather makes several.
    add_traffic(&all, events, step->values);
    if (!writes_back(region, step))
      bytes += step->form->size * (all.accesses - before);
  }
  return bytes / (all.misses * USUAL_LINE_BYTES);
}

static void examine(Inquiry *inquiry, const Region *region, const Events *events) {
  Traffic all = {0}, missing = {0};
  for (size_t i = 0; i < region->steps.count; i++)
    add_traffic(&all, events, region->steps.items[i].values);
  if (share_of_misses(inquiry, all) < LEAST_SHARE)
    return;
  double within = count_bytes_used_within(inquiry, region, events);
  const Step *worst = NULL;
  double worst_share = 0;
  for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
       step++) {
    Traffic one = {0};
    add_traffic(&one, events, step->values);
    if (!one.misses || one.misses < LEAST_RATE * one.accesses ||
        step_class(inquiry, step) == INSTRUCTION_STRING ||
        share_of_misses(inquiry, one) < LEAST_STEP_SHARE ||
        (step->form && (!step->form->size || find_used(region, events, step, within) > MOST_USED)))
      continue;
    add_traffic(&missing, events, step->values);
    if (share_of_misses(inquiry, one) > worst_share) {
      worst = step;
      worst_share = share_of_misses(inquiry, one);
    }
  }
  if (!worst || share_of_misses(inquiry, missing) < LEAST_SHARE || missing.misses < LEAST_MISSES)
    return;
  if (!worst->form && all.misses < LEAST_BLIND_RATE * all.accesses)
    return;
  Str use = STR("");
  if (worst->form)
    use = str_format(inquiry->arena,
                     " They use no more than about %.0f bytes of each line that they fetch.",
                     fmax(1, USUAL_LINE_BYTES * find_used(region, events, worst, within)));
  Str evidence = str_format(
      inquiry->arena,
      "Of %s accesses in %s, %s miss the simulated first-level cache and %s the last level.%s",
      inquiry_count(inquiry, missing.accesses), region_name(inquiry, region),
      inquiry_percent(inquiry, missing.misses / missing.accesses),
      inquiry_percent(inquiry, missing.last_misses / missing.accesses), use.data);
  inquiry_report(inquiry, (Suspicion){worst->location, share_of_misses(inquiry, missing),
                                      .evidence = evidence});
}

static void find(Inquiry *inquiry) {
  Events events;
  if (!inquiry_counts_instructions(inquiry) || !inquiry_event(inquiry, "Dr", &events.reads) ||
      !inquiry_event(inquiry, "Dw", &events.writes) ||
      !inquiry_event(inquiry, "D1mr", &events.read_misses) ||
      !inquiry_event(inquiry, "D1mw", &events.write_misses) ||
      !inquiry_event(inquiry, "DLmr", &events.last_read_misses) ||
      !inquiry_event(inquiry, "DLmw", &events.last_write_misses))
    return;
  Regions regions = regions_hot(inquiry);
  for (size_t i = 0; i < regions.count; i++)
    examine(inquiry, &regions.items[i], &events);
}

const Rule SCATTERED_ACCESS_RULE = {
    .kind = "scattered-access",
    .title = "Strided or scattered access misses the cache",
    .remedy = "Visit the data in the order in which it lies: swap or block the loops, keep the "
              "fields that are used together in an array of their own, or replace linked nodes "
              "with an array.",
    .find = find,
};
