#include "record/valgrind/summary.h"

#include "analysis/time_events.h"
#include "base/decimal.h"

#include <inttypes.h>

// A figure of two kinds: reads and writes, or conditional and indirect.
typedef struct {
  int64_t first, second;
} Pair;

typedef struct {
  GString *text;
  const Profile *profile;
  const int64_t *totals;
  int width;
  const char *first_unit, *second_unit;
} Summary;

static int64_t total(const Summary *summary, const char *event) {
  EventId id = event_named(summary->profile, str_from(event));
  return id != NO_EVENT ? summary->totals[id] : 0;
}

static Pair pair(const Summary *summary, const char *first, const char *second) {
  return (Pair){total(summary, first), total(summary, second)};
}

static double percent(int64_t part, int64_t whole) {
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void add_count(Summary *summary, const char *label, int64_t count) {
  g_string_append_printf(summary->text, "%-15s%*s\n", label, summary->width,
                         decimal_grouped(count, 0).text);
}

static void add_rate(Summary *summary, const char *label, int64_t part, int64_t whole) {
  g_string_append_printf(summary->text, "%-15s%*.2f%%\n", label, summary->width,
                         percent(part, whole));
}

static void add_counts(Summary *summary, const char *label, Pair counts) {
  int width = summary->width;
  g_string_append_printf(summary->text, "%-15s%*s  (%*s %s + %*s %s)\n", label, width,
                         decimal_grouped(counts.first + counts.second, 0).text, width,
                         decimal_grouped(counts.first, 0).text, summary->first_unit, width,
                         decimal_grouped(counts.second, 0).text, summary->second_unit);
}

static void add_rates(Summary *summary, const char *label, Pair part, Pair whole) {
  int width = summary->width;
  g_string_append_printf(summary->text, "%-15s%*.1f%% (%*.1f%%%*s + %*.1f%%%*s)\n", label, width,
                         percent(part.first + part.second, whole.first + whole.second), width,
                         percent(part.first, whole.first), (int)strlen(summary->first_unit), "",
                         width, percent(part.second, whole.second),
                         (int)strlen(summary->second_unit), "");
}

static void add_caches(Summary *summary) {
  int64_t fetches = total(summary, "Ir");
  int64_t first_misses = total(summary, "I1mr"), last_misses = total(summary, "ILmr");
  add_count(summary, "I1  misses:", first_misses);
  add_count(summary, "LLi misses:", last_misses);
  add_rate(summary, "I1  miss rate:", first_misses, fetches);
  add_rate(summary, "LLi miss rate:", last_misses, fetches);

  Pair data = pair(summary, "Dr", "Dw");
  Pair first = pair(summary, "D1mr", "D1mw"), last = pair(summary, "DLmr", "DLmw");
  summary->first_unit = "rd";
  summary->second_unit = "wr";
  g_string_append_c(summary->text, '\n');
  add_counts(summary, "D   refs:", data);
  add_counts(summary, "D1  misses:", first);
  add_counts(summary, "LLd misses:", last);
  add_rates(summary, "D1  miss rate:", first, data);
  add_rates(summary, "LLd miss rate:", last, data);

  data.first += fetches;
  first.first += first_misses;
  last.first += last_misses;
  g_string_append_c(summary->text, '\n');
  add_counts(summary, "LL refs:", first);
  add_counts(summary, "LL misses:", last);
  add_rates(summary, "LL miss rate:", last, data);
}

static void add_branches(Summary *summary) {
  Pair branches = pair(summary, "Bc", "Bi"), misses = pair(summary, "Bcm", "Bim");
  summary->first_unit = "cond";
  summary->second_unit = "ind";
  g_string_append_c(summary->text, '\n');
  add_counts(summary, "Branches:", branches);
  add_counts(summary, "Mispredicts:", misses);
  add_rates(summary, "Mispred rate:", misses, branches);
}

static void add_events(Summary *summary) {
  const Profile *profile = summary->profile;
  g_string_append(summary->text, "Events    :");
  VEC_EACH (event, &profile->events)
    g_string_append_printf(summary->text, " %s", profile_string(profile, event->name).data);
  g_string_append(summary->text, "\nCollected :");
  for (EventId event = 0; event < profile->events.count; event++)
    g_string_append_printf(summary->text, " %" PRId64, summary->totals[event]);
  g_string_append(summary->text, "\n\n");
}

char *valgrind_summary(Tool tool, const Profile *profile, const int64_t *totals) {
  Summary summary = {.text = g_string_new("\n"), .profile = profile, .totals = totals};
  summary.width = (int)strlen(decimal_grouped(totals[0], 0).text);
  if (tool == TOOL_CALLGRIND)
    add_events(&summary);
  add_count(&summary, "I   refs:", totals[0]);
  if (event_named(profile, STR("Dr")) != NO_EVENT)
    add_caches(&summary);
  if (event_named(profile, STR("Bc")) != NO_EVENT)
    add_branches(&summary);
  return g_string_free(summary.text, false);
}
