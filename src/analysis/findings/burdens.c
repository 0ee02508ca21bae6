#include "analysis/findings/burdens.h"

#include "analysis/findings/inquiry.h"

#include <math.h>

static const double LEAST_LINE_SHARE = 0.005;
enum { MOST_CALLERS_CLIMBED = 16, LEAST_REPEATS = 4 };

static bool calls_repeatedly(const Inquiry *inquiry, LocationId site) {
  const Profile *profile = inquiry->profile;
  FunctionId function = profile->locations.items[site].function;
  double calls = 0;
  BUCKET_EACH (row, &graph_index(inquiry->graph)->links.edges_from, function)
    if (profile->calls.items[*row].site == site)
      calls = fmax(calls, (double)profile->calls.items[*row].count);
  return calls >= LEAST_REPEATS * fmax(1, (double)inquiry->graph->calls[function]);
}

// Returns the part of the function's cost that its costliest call site has, or 0 if there is none.
static double find_main_site(const Inquiry *inquiry, FunctionId function, LocationId *site) {
  const Buckets *calls_to = &graph_index(inquiry->graph)->calls_to;
  const Call *calls = inquiry->profile->calls.items;
  const Location *locations = inquiry->profile->locations.items;
  double whole = 0, greatest = 0, part = 0;
  BUCKET_EACH (row, calls_to, function) {
    double weight = inquiry_call_weight(inquiry, *row);
    whole += weight;
    if (weight > greatest) {
      greatest = weight;
      *site = calls[*row].site;
    }
  }
  if (!greatest)
    return 0;
  const Loop *loop = loop_at(inquiry->loops, *site);
  BUCKET_EACH (row, calls_to, function) {
    LocationId other = calls[*row].site;
    if (locations[other].function == locations[*site].function &&
        loop_at(inquiry->loops, other) == loop)
      part += inquiry_call_weight(inquiry, *row);
  }
  return part / whole;
}

static bool is_foreign(const Inquiry *inquiry, const Loop *loop) {
  return loop->place.inlined && !inquiry->state->own.code.files[loop->place.file];
}

static bool climb_to_loop(Inquiry *inquiry, const Blame *blame, bool is_inner_work,
                          Burden *burden) {
  *burden = (Burden){.share = blame->share,
                     .count = blame->count,
                     .place = blame->place,
                     .is_estimate = blame->is_estimate};
  bool has_jumps = inquiry->profile->flags & PROFILE_HAS_JUMPS;
  LocationId site = blame->place.location;
  for (size_t step = 0; step < MOST_CALLERS_CLIMBED && burden->share >= LEAST_LINE_SHARE; step++) {
    burden->function = inquiry->profile->locations.items[site].function;
    burden->loop = loop_at(inquiry->loops, site);
    if (burden->loop && is_inner_work && !step)
      burden->loop = burden->loop->parent;
    // One line may inline several of a library's loops, and the cost is of them all.
    while (burden->loop && burden->loop->parent && is_foreign(inquiry, burden->loop))
      burden->loop = burden->loop->parent;
    if (burden->loop || (!has_jumps && calls_repeatedly(inquiry, site))) {
      burden->loop_share =
          inquiry_share(inquiry, burden->loop ? burden->loop->inclusive
                                              : graph_inclusive(inquiry->graph, burden->function));
      return true;
    }
    double part = find_main_site(inquiry, burden->function, &site);
    burden->share *= part;
    burden->count *= part;
    burden->is_estimate |= part < NEARLY_ALL;
  }
  return false;
}

Burdens burdens_find(Inquiry *inquiry, Blames blames, bool is_inner_work) {
  size_t most = 0;
  while (most < blames.count && blames.items[most].share >= LEAST_LINE_SHARE)
    most++;
  Burdens burdens = {arena_new(inquiry->arena, most, sizeof(Burden)), 0};
  double *greatest_counts = arena_new(inquiry->arena, most, sizeof *greatest_counts);
  for (const Blame *blame = blames.items; blame < blames.items + most; blame++) {
    Burden found;
    if (!climb_to_loop(inquiry, blame, is_inner_work, &found))
      continue;
    size_t at = 0;
    while (at < burdens.count &&
           (burdens.items[at].loop != found.loop || burdens.items[at].function != found.function))
      at++;
    Burden *burden = &burdens.items[at];
    if (at == burdens.count) {
      burdens.count++;
      *burden = found;
    } else {
      burden->share += found.share;
      burden->count += found.count;
      burden->is_estimate |= found.is_estimate;
    }
    if (found.count > greatest_counts[at]) {
      greatest_counts[at] = found.count;
      burden->place = found.place;
    }
  }
  return burdens;
}

const char *burden_loop_name(Inquiry *inquiry, const Burden *burden) {
  if (burden->loop)
    return inquiry_loop_name(inquiry, burden->loop);
  const Profile *profile = inquiry->profile;
  return profile_string(profile, profile->functions.items[burden->function].name).data;
}

const char *burden_count(Inquiry *inquiry, const Burden *burden) {
  const double rounding = 1e-4;
  bool is_exact = !burden->is_estimate && fabs(burden->count - round(burden->count)) < rounding;
  return str_format(inquiry->arena, "%s%s", is_exact ? "" : "about ",
                    inquiry_count(inquiry, burden->count))
      .data;
}
