#include "analysis/findings/series.h"

#include "analysis/findings/inquiry.h"

// Far more than a recording has, and it bounds the work for any file.
enum { MOST_SERIES = 512 };

static void add_up_calls(const Inquiry *inquiry, Series *series) {
  BUCKET_EACH (row, &graph_index(inquiry->graph)->calls_to, series->callee) {
    const Call *call = &inquiry->profile->calls.items[*row];
    if (call->site == series->location) {
      series->share += inquiry_call_weight(inquiry, *row);
      series->all_times += (double)(call->count - call->recursive_count);
    }
  }
}

static bool is_hot(const Inquiry *inquiry, LocationId location) {
  FunctionId function = inquiry->profile->locations.items[location].function;
  return inquiry_share(inquiry, graph_inclusive(inquiry->graph, function)) >=
         FINDING_LEAST_SHARE / 2;
}

// A first input may show what later ones, each in a new place, no longer can.
static void weigh_sightings(Series *series) {
  enum { ENOUGH = 3 };
  uint32_t same = 0, other = 0;
  for (const Phase *phase = series->phases; phase < series->phases + series->count; phase++) {
    same += (phase->flags & PHASE_HAS_SAME_DATA) != 0;
    other += (phase->flags & PHASE_HAS_OTHER_DATA) != 0;
    series->has_same_data |= same >= ENOUGH && !other;
  }
  series->has_same_data |= same >= ENOUGH && same >= other;
  series->has_other_data = other && !series->has_same_data && other >= same;
}

static bool complete(Inquiry *inquiry, Series *series) {
  LocationId header = series->phases->scan;
  series->scan = is_hot(inquiry, header) ? loop_at(inquiry->loops, header) : NULL;
  if (!series->scan || series->scan->iterations <= 0 || series->scan->entries <= 0)
    return false;
  for (const Phase *phase = series->phases; phase < series->phases + series->count; phase++) {
    if (phase->times <= 0 || phase->amount <= 0)
      return false;
    series->times += (double)phase->times;
    series->amount += (double)phase->amount;
  }
  weigh_sightings(series);
  double scan_share = inquiry_share(inquiry, series->scan->inclusive);
  if (series->callee) {
    add_up_calls(inquiry, series);
  } else {
    series->share = scan_share;
    series->all_times = (double)series->scan->entries;
  }
  return series->share >= FINDING_LEAST_SHARE && scan_share >= series->share / 2;
}

SeriesList series_find(Inquiry *inquiry) {
  const Phase *phases = inquiry->profile->phases.items;
  size_t count = 0, phase_count = inquiry->profile->phases.count;
  Series *list = arena_new(inquiry->arena, phase_count ? MOST_SERIES : 0, sizeof *list);
  for (size_t start = 0, end = 0; start < phase_count && count < MOST_SERIES; start = end) {
    for (end++; end < phase_count && !(phases[end].flags & PHASE_IS_FIRST);)
      end++;
    const Phase *first = &phases[start];
    list[count] =
        (Series){first, end - start, first->location, first->callee, .traits = first->flags};
    count += complete(inquiry, &list[count]);
  }
  return (SeriesList){list, count};
}

// A call that the compiler made up, such as the strlen of a strcat, has no line and may inherit
// that of the loop's step. Its result is used on the right one.
static LocationId call_place(Inquiry *inquiry, const Series *series) {
  const Profile *profile = inquiry->profile;
  LocationId site = series->location, next = site + 1;
  if (series->traits & PHASE_IS_OF_CONDITION || !(series->traits & SCAN_SEEKS_END) ||
      inquiry->state->own.code.functions[series->callee] || next == profile->locations.count)
    return site;
  const Loop *loop = loop_at(inquiry->loops, site);
  Frame call = frame_innermost(profile, &profile->locations.items[site]);
  bool is_on_step = loop && call.inlined == loop->place.inlined && call.line == loop->place.line;
  return is_on_step && loop_at(inquiry->loops, next) == loop ? next : site;
}

LocationId series_place(Inquiry *inquiry, const Series *series) {
  if (series->callee)
    return call_place(inquiry, series);
  const Loop *loop = series->scan;
  const OwnPlaces *own = &inquiry->state->own;
  Frame wanted = loop->place;
  if (!own_place_step_out(own, &wanted))
    return series->location;
  const Loops *loops = loops_of(inquiry->loops, loop->function);
  for (const LoopMember *at = loops->members; at < loops->members + loops->member_count; at++) {
    OwnPlace place;
    if (at->loop == loop && own_place_at(own, at->location, &place) && place.file == wanted.file &&
        place.line == wanted.line)
      return at->location;
  }
  return series->location;
}

bool series_is_own(Inquiry *inquiry, const Series *series) {
  OwnPlace place;
  return own_place_at(&inquiry->state->own, series_place(inquiry, series), &place);
}

const char *series_caller_sentence(Inquiry *inquiry, SeriesList list, const Series *series) {
  FunctionId function = inquiry->profile->locations.items[series->location].function;
  for (const Series *call = list.items; call < list.items + list.count; call++) {
    OwnPlace place;
    if (call->callee == function && call->scan == series->scan && call->share > series->share / 2 &&
        series_is_own(inquiry, series) &&
        own_place_at(&inquiry->state->own, call->location, &place) && place.line)
      return str_format(inquiry->arena, " Most of that is for the call at %s.",
                        inquiry_position(inquiry, place.file, place.line))
          .data;
  }
  return "";
}
