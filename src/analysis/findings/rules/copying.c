// A loop that spends much of its cost copying blocks that are more than a few words long: by
// calling memcpy and its kin, with `rep movs`, or in an inner loop that does nothing else.
#include "analysis/findings/burdens.h"
#include "analysis/findings/regions.h"
#include "analysis/findings/routines.h"

#include <math.h>

static const double LEAST_SHARE = 0.10, LEAST_PART_OF_LOOP = 0.4;
// A copy of under 128 bytes takes glibc about 20 instructions.
enum { LEAST_COPIES = 100, LEAST_COST_OF_A_COPY = 40 };
// A `rep movs` counts as one instruction. It is weighed as a loop of vector moves would be.
enum { BYTES_AN_INSTRUCTION = 16 };
// An inner loop with more than one step, a comparison and a jump may be gathering or transposing.
static const double MOST_OTHER_INSTRUCTIONS = 3.5;
static const double SAME_COUNT = 0.05, LEAST_WEIGHT = 0.005;

typedef struct {
  Inquiry *inquiry;
  Ledger *all, *weighed; // The second has only the weight that `rep movs` adds.
  double weight;         // All of that, as a share of the measured total.
} Search;

static void add_weight(Search *search, LocationId location, double bytes, double new_copies) {
  double share = inquiry_share_of_count(search->inquiry, bytes / BYTES_AN_INSTRUCTION);
  ledger_add(search->all, location, share, new_copies);
  ledger_add(search->weighed, location, share, 0);
}

static double count_runs(const Inquiry *inquiry, LocationId location) {
  const Profile *profile = inquiry->profile;
  double runs = 0;
  BUCKET_EACH (row, &graph_index(inquiry->graph)->costs,
               profile->locations.items[location].function)
    if (profile->costs.items[*row].location == location)
      runs += (double)*profile_cost_values(profile, *row);
  return runs;
}

// memcpy turns to `rep movs` for long blocks alone, and the profile does not say whose those were.
// They go to a site that called just that often, or else to each for as many as it must have made.
static void share_among_callers(Search *search, FunctionId routine, double runs, double bytes) {
  const Graph *graph = search->inquiry->graph;
  const Buckets *calls_to = &graph_index(graph)->calls_to;
  const Call *calls = graph->profile->calls.items, *match = NULL;
  size_t matches = 0;
  BUCKET_EACH (row, calls_to, routine)
    if (fabs((double)calls[*row].count - runs) <= SAME_COUNT * runs) {
      match = &calls[*row];
      matches++;
    }
  if (matches == 1) {
    add_weight(search, match->site, bytes, 0);
    return;
  }
  double short_copies = fmax(0, (double)graph->calls[routine] - runs);
  BUCKET_EACH (row, calls_to, routine)
    if ((double)calls[*row].count > short_copies)
      add_weight(search, calls[*row].site,
                 bytes * ((double)calls[*row].count - short_copies) / runs, 0);
}

static void add_string_copies(Search *search) {
  Inquiry *inquiry = search->inquiry;
  const Profile *profile = inquiry->profile;
  AUTO_MAP Map indexes = {0};
  Copy *sums = arena_new(inquiry->arena, profile->copies.count, sizeof *sums); // Over all threads.
  VEC_EACH (copy, &profile->copies) {
    uint32_t *index = map_slot(&indexes, (MapKey){copy->location, 0});
    if (*index == MAP_ABSENT)
      *index = (uint32_t)indexes.count - 1;
    sums[*index] = (Copy){value_sum(sums[*index].bytes, copy->bytes), .location = copy->location};
  }
  for (const Copy *sum = sums; sum < sums + indexes.count; sum++) {
    if (inquiry_share_of_count(inquiry, (double)sum->bytes / BYTES_AN_INSTRUCTION) < LEAST_WEIGHT)
      continue;
    FunctionId function = profile->locations.items[sum->location].function;
    double bytes = (double)sum->bytes, runs = count_runs(inquiry, sum->location);
    search->weight += inquiry_share_of_count(inquiry, bytes / BYTES_AN_INSTRUCTION);
    if (runs && routines_of_functions(inquiry)[function] & ROUTINE_COPIES)
      share_among_callers(search, function, runs, bytes);
    else
      add_weight(search, sum->location, bytes, runs);
  }
}

static Blames blame_copying_loops(Inquiry *inquiry) {
  Ledger *ledger = ledger_new(inquiry);
  Regions regions = regions_hot(inquiry);
  for (const Region *region = regions.items; region < regions.items + regions.count; region++) {
    if (!region->loop || region->loop->descendant_count)
      continue;
    const Step *store = NULL;
    double moves = 0;
    for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
         step++)
      if (step->form && step->form->flags & FORM_STORES_A_COPY) {
        store = step;
        moves += 2 * (double)step->values[0];
      }
    if (store &&
        region->instructions - moves <= MOST_OTHER_INSTRUCTIONS * (double)region->loop->iterations)
      ledger_add(ledger, store->location, region->share, (double)region->loop->entries);
  }
  return ledger_settle(ledger);
}

// `weight` is the part of the burden's share that was not measured.
static void judge(const Search *search, const Burden *burden, double weight) {
  Inquiry *inquiry = search->inquiry;
  double share = burden->share / (1 + search->weight);
  double part = burden->share / (burden->loop_share + weight);
  if (share < LEAST_SHARE || part < LEAST_PART_OF_LOOP || burden->count < LEAST_COPIES ||
      burden->share < inquiry_share_of_count(inquiry, burden->count * LEAST_COST_OF_A_COPY))
    return;
  Str evidence = str_format(inquiry->arena, "Copying takes %s of %s, which makes %s copies.",
                            inquiry_percent(inquiry, part), burden_loop_name(inquiry, burden),
                            burden_count(inquiry, burden));
  if (weight) {
    double bytes = weight / inquiry_share_of_count(inquiry, 1) * BYTES_AN_INSTRUCTION;
    evidence = str_format(inquiry->arena,
                          "%s String instructions move about %s bytes for each, and are weighed "
                          "here as one instruction for every %d.",
                          evidence.data, inquiry_count(inquiry, bytes / burden->count),
                          BYTES_AN_INSTRUCTION);
  }
  inquiry_report(inquiry, (Suspicion){burden->place.location, share, burden->is_estimate || weight,
                                      .evidence = evidence});
}

static void find(Inquiry *inquiry) {
  if (!inquiry_counts_instructions(inquiry))
    return;
  Search search = {inquiry, ledger_new(inquiry), ledger_new(inquiry), 0};
  add_string_copies(&search);
  if (routines_share(inquiry, ROUTINE_COPIES) + search.weight >= LEAST_SHARE)
    routines_add_calls(inquiry, search.all, ROUTINE_COPIES, ROUTINE_COPIES);
  Burdens all = burdens_find(inquiry, ledger_settle(search.all), false);
  Burdens weighed = burdens_find(inquiry, ledger_settle(search.weighed), false);
  for (const Burden *burden = all.items; burden < all.items + all.count; burden++) {
    double weight = 0;
    for (const Burden *same = weighed.items; same < weighed.items + weighed.count; same++)
      weight += same->loop == burden->loop && same->function == burden->function ? same->share : 0;
    judge(&search, burden, weight);
  }
  Burdens loops = burdens_find(inquiry, blame_copying_loops(inquiry), true);
  for (size_t i = 0; i < loops.count; i++)
    judge(&search, &loops.items[i], 0);
}

const Rule COPYING_RULE = {
    .kind = "copying",
    .title = "Copying dominates a loop",
    .remedy = "Pass by reference or pointer, move or swap instead of copying, and append in place. "
              "To take from the front of an array, keep an index or use a deque.",
    .find = find,
};
