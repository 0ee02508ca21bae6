#include "analysis/findings/inquiry.h"

#include "analysis/findings/blame.h"
#include "analysis/heap_sites.h"
#include "base/amount.h"
#include "base/decimal.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

Str inquiry_whole(const Inquiry *inquiry) {
  const Measure *measure = inquiry->measure;
  if (str_equal(measure->name, STR("Ir")))
    return STR("instructions");
  return measure->formula.size && measure->unit.size ? measure->unit : measure->name;
}

static Blame find_blame(Inquiry *inquiry, const Rule *rule, LocationId location) {
  Blame blame = {0};
  if (rule->is_of_time || rule->is_of_heap || rule->is_of_any_profile) {
    // Its stacks have led it to the user's line, if there is one.
    blame.share = location && own_place_at(&inquiry->state->own, location, &blame.place);
  } else {
    Blames blames = blame_location(inquiry, location);
    blame = blames.count ? blames_at(blames, &blames.items[0].place) : blame;
  }
  return rule->is_of_whole_run ? (Blame){.place = blame.place, .share = 1} : blame;
}

void inquiry_report(Inquiry *inquiry, Suspicion suspicion) {
  InquiryState *state = inquiry->state;
  const Rule *rule = RULES[state->rule_index];
  if (suspicion.share < FINDING_LEAST_SHARE)
    return;
  Blame blame = find_blame(inquiry, rule, suspicion.location);
  Finding finding = {
      .kind = rule->kind,
      .title = rule->title,
      .place = blame.place,
      .evidence = suspicion.evidence,
      .remedy = str_from(suspicion.remedy ? suspicion.remedy : rule->remedy),
      .share = fmin(1, suspicion.share * blame.share),
      .whole = suspicion.whole ? str_from(suspicion.whole) : inquiry_whole(inquiry),
      .is_estimate = suspicion.is_estimate || blame.is_estimate,
  };
  if (finding.share >= FINDING_LEAST_SHARE)
    VEC_PUSH(&state->candidates, (Candidate){finding, rule, state->rule_index});
}

void inquiry_each_site(Inquiry *inquiry, void (*examine)(Inquiry *, const HeapSite *)) {
  const HeapSites *sites = graph_heap_sites(inquiry->graph);
  for (const HeapSite *site = sites->items; site < sites->items + sites->count; site++)
    if (site->is_own)
      examine(inquiry, site);
}

double inquiry_share(const Inquiry *inquiry, const int64_t *values) {
  return (double)measure_value(inquiry->measure, values) / inquiry->state->total;
}

double inquiry_share_of_count(const Inquiry *inquiry, double count) {
  return count / inquiry->state->total;
}

double inquiry_call_weight(const Inquiry *inquiry, size_t row) {
  const Call *call = &inquiry->profile->calls.items[row];
  if (call_is_root(inquiry->profile, call) || call_caller(inquiry->profile, call) == call->callee)
    return 0;
  return fmax(0, inquiry_share(inquiry, graph_call_values(inquiry->graph, row)));
}

bool inquiry_event(const Inquiry *inquiry, const char *name, EventId *event) {
  *event = event_named(inquiry->profile, str_from(name));
  return *event != NO_EVENT;
}

bool inquiry_counts_instructions(const Inquiry *inquiry) {
  return event_named(inquiry->profile, STR("Ir")) == 0;
}

const char *inquiry_count(Inquiry *inquiry, double count) {
  const double greatest = 0x1p62;
  Decimal text = decimal_grouped(llround(fmax(-greatest, fmin(greatest, count))), 0);
  return str_copy(inquiry->arena, str_from(text.text)).data;
}

const char *inquiry_percent(Inquiry *inquiry, double fraction) {
  return str_format(inquiry->arena, "%.0f%%", 100 * fmin(1, fraction)).data;
}

const char *inquiry_time(Inquiry *inquiry, int64_t time_ns) {
  return str_copy(inquiry->arena, str_from(amount_text(time_ns, 0, STR("ns")).text)).data;
}

const char *inquiry_plural(Inquiry *inquiry, size_t count, const char *noun) {
  return str_format(inquiry->arena, "%s %s%s", inquiry_count(inquiry, (double)count), noun,
                    count == 1 ? "" : "s")
      .data;
}

const char *inquiry_position(Inquiry *inquiry, StringId file, uint32_t line) {
  const char *path = profile_string(inquiry->profile, file).data, *slash = strrchr(path, '/');
  return str_format(inquiry->arena, "%s:%u", slash ? slash + 1 : path, line).data;
}

const char *inquiry_function_name(const Inquiry *inquiry, LocationId location) {
  const Profile *profile = inquiry->profile;
  FunctionId function = profile->locations.items[location].function;
  return profile_string(profile, profile->functions.items[function].name).data;
}

const char *inquiry_plain_name(Inquiry *inquiry, FunctionId function) {
  static const char *const processors[] = {"_sse", "_ssse", "_avx", "_evex", "_erms"};
  Str name = profile_string(inquiry->profile, inquiry->profile->functions.items[function].name);
  if (!str_starts_with(name, STR("__")))
    return name.data;
  // One routine does both.
  if (str_starts_with(name, STR("__memcpy_")) || str_starts_with(name, STR("__memmove_")))
    return "memmove or memcpy";
  const char *start = name.data + STR("__").size, *end = strchr(start, '_');
  for (size_t i = 0; end && i < COUNT_OF(processors); i++)
    if (str_starts_with(str_from(end), str_from(processors[i])))
      return str_format(inquiry->arena, "%.*s", (int)(end - start), start).data;
  return name.data;
}

const char *inquiry_loop_name(Inquiry *inquiry, const Loop *loop) {
  Frame frame = loop->place;
  if (own_place_step_out(&inquiry->state->own, &frame))
    return str_format(inquiry->arena, "the loop at %s",
                      inquiry_position(inquiry, frame.file, frame.line))
        .data;
  return str_format(inquiry->arena, "a loop in %s", inquiry_function_name(inquiry, loop->header))
      .data;
}
