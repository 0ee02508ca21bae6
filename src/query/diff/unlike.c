#include "query/diff/unlike.h"

#include "base/memory.h"
#include "query/names.h"

#include <math.h>

// What a profile says of one thing; empty if it does not.
typedef Str Fact(Arena *arena, const Profile *profile);

static Str creator_of(Arena *arena, const Profile *profile) {
  (void)arena;
  return profile_string(profile, profile->creator);
}

static Str method_of(Arena *arena, const Profile *profile) {
  (void)arena;
  return profile_string(profile, profile->method);
}

static Str architecture_of(Arena *arena, const Profile *profile) {
  (void)arena;
  return profile_string(profile, profile->architecture);
}

// The program's own name is left out, since builds are often compared as ./old and ./new.
static Str arguments_of(Arena *arena, const Profile *profile) {
  Str command = profile_string(profile, profile_first_command(profile));
  const char *space = strchr(command.data, ' ');
  return !command.size ? command : space ? str_format(arena, "'%s'", space + 1) : STR("none");
}

static Str caches_of(Arena *arena, const Profile *profile) {
  Str text =
      profile->parts.count ? profile_string(profile, profile->parts.items->description) : STR("");
  Str caches = STR("");
  for (Str line; str_next_line(&text, &line);)
    if (memmem(line.data, line.size, " cache: ", STR(" cache: ").size) &&
        line.data[line.size - 1] != ' ')
      caches = str_format(arena, "%s%s%.*s", caches.data, caches.size ? "; " : "", STR_ARGS(line));
  return caches;
}

static Str processors_of(Arena *arena, const Profile *profile) {
  return profile->processor_count ? str_format(arena, "%u", profile->processor_count) : STR("");
}

static const struct {
  const char *name;
  Fact *of;
} FACTS[] = {
    {"recorders", creator_of},       {"methods of sampling", method_of},
    {"processors", architecture_of}, {"arguments", arguments_of},
    {"simulated caches", caches_of}, {"numbers of cores", processors_of},
};

static void describe_lone_events(const Comparison *comparison, Side side, const char *name,
                                 Remarks *remarks) {
  const Profile *profile = comparison->graphs[side]->profile;
  Str list = STR("");
  VEC_EACH (event, &profile->events) {
    Str event_name = profile_string(profile, event->name);
    if (!common_events_named(comparison->events, event_name))
      list = str_format(comparison->arena, "%s%s%s", list.data, list.size ? ", " : "",
                        event_name.data);
  }
  if (list.size)
    VEC_PUSH(remarks,
             str_format(comparison->arena, "the two were recorded differently: only %s has %s",
                        name, list.data));
}

static void describe_rates(const Comparison *comparison, Remarks *remarks) {
  const double least_factor = 1.4;
  const int64_t fewest_samples = 10;
  const CommonEvent *weight = comparison_weight(comparison);
  const CommonEvent *samples = common_events_named(comparison->events, STR(SAMPLES_EVENT));
  if (!weight || !samples)
    return;
  Difference weights = comparison_total(comparison, weight),
             counts = comparison_total(comparison, samples);
  double rates[SIDE_COUNT];
  EACH_SIDE (side) {
    if (counts.of[side] < fewest_samples || weights.of[side] <= 0)
      return;
    rates[side] = (double)counts.of[side] / (double)weights.of[side];
  }
  double factor = fmax(rates[0], rates[1]) / fmin(rates[0], rates[1]);
  if (factor > least_factor)
    VEC_PUSH(remarks, str_format(comparison->arena,
                                 "the two were recorded differently: one was sampled %.1f times as "
                                 "often, so compare %.*s and not samples",
                                 factor, STR_ARGS(weight->name)));
}

static void describe_symbols(const Comparison *comparison, Remarks *remarks) {
  const Profile *base = comparison->graphs[SIDE_BASE]->profile,
                *new = comparison->graphs[SIDE_NEW]->profile;
  if (!str_equal(profile_string(base, base->creator), profile_string(new, new->creator)))
    return;
  for (ObjectId id = 1; id < base->objects.count; id++) {
    ObjectId partner = comparison->pairing.objects.partners[SIDE_BASE][id];
    const Object *object = &base->objects.items[id];
    if (partner != UNPAIRED && object->flags & OBJECT_IS_PROGRAM &&
        (object->flags ^ new->objects.items[partner].flags) & OBJECT_LACKS_SYMBOLS)
      VEC_PUSH(
          remarks,
          str_format(comparison->arena,
                     "only one profile has the symbols of %.*s, so its functions cannot be matched",
                     STR_ARGS(name_of_path(profile_string(base, object->path)))));
  }
}

static void describe_warnings(const Comparison *comparison, Side side, const char *name,
                              Remarks *remarks) {
  VEC_EACH (warning, &comparison->graphs[side]->view->warnings) {
    bool is_of_both = false;
    VEC_EACH (other, &comparison->graphs[!side]->view->warnings)
      is_of_both |= str_equal(*warning, *other);
    if (!is_of_both || side == SIDE_NEW)
      VEC_PUSH(remarks, str_format(comparison->arena, "%s: %.*s", is_of_both ? "both" : name,
                                   STR_ARGS(*warning)));
  }
}

void unlike_describe(const Comparison *comparison, const char *const names[SIDE_COUNT],
                     Remarks *remarks) {
  Arena *arena = comparison->arena;
  const Profile *base = comparison->graphs[SIDE_BASE]->profile,
                *new = comparison->graphs[SIDE_NEW]->profile;
  for (size_t i = 0; i < COUNT_OF(FACTS); i++) {
    Str first = FACTS[i].of(arena, base), second = FACTS[i].of(arena, new);
    if (first.size && second.size && !str_equal(first, second))
      VEC_PUSH(remarks,
               str_format(arena,
                          "the two were recorded differently, with other %s: %s, and then %s",
                          FACTS[i].name, first.data, second.data));
  }
  if (!base->calls.count != !new->calls.count)
    VEC_PUSH(remarks, str_format(arena, "only %s has calls, so inclusive costs cannot be compared",
                                 names[new->calls.count ? SIDE_NEW : SIDE_BASE]));
  EACH_SIDE (side) {
    describe_lone_events(comparison, side, names[side], remarks);
    describe_warnings(comparison, side, names[side], remarks);
  }
  describe_rates(comparison, remarks);
  describe_symbols(comparison, remarks);
}
