#include "formats/chrome/read.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/chrome/document.h"
#include "formats/chrome/nesting.h"
#include "formats/chrome/pairing.h"

#include <glib.h>
#include <string.h>

enum { MOST_BYTES_QUOTED = 80 };

static bool take(Str *text, Str token) {
  *text = str_trim_start(*text);
  return str_take_prefix(text, token);
}

static bool contains(Str text, const char *part) {
  return memmem(text.data, text.size, part, strlen(part));
}

// What may be too long for the events to be seen behind it.
static bool has_long_preamble(Str text) {
  static const char *const KEYS[] = {"\"metadata\"", "\"otherData\"", "\"stackFrames\"",
                                     "\"systemTraceEvents\"", "\"displayTimeUnit\""};
  for (size_t i = 0; i < COUNT_OF(KEYS); i++)
    if (take(&text, str_from(KEYS[i])))
      return true;
  return false;
}

// A first event that does not end within `head` is given the benefit of the doubt.
bool chrome_recognize(Str head) {
  if (take(&head, STR("[")))
    return take(&head, STR("{")) && (contains(head, "\"ph\"") || !contains(head, "}"));
  return take(&head, STR("{")) &&
         (contains(head, "\"traceEvents\"") || has_long_preamble(head) ||
          (contains(head, "\"samples\"") && contains(head, "\"sf\"")) ||
          (contains(head, "\"nodes\"") && contains(head, "\"callFrame\"")));
}

static void warn_of(Trace *trace, Oddity oddity, const char *one, const char *several) {
  Str name = oddity.first ? trace_text(trace, oddity.first) : STR("[unknown]");
  name.size = MIN(name.size, MOST_BYTES_QUOTED);
  if (oddity.count)
    profile_warn(trace->profile, "%s %s (%s'%.*s')", decimal_grouped((int64_t)oddity.count, 0).text,
                 oddity.count == 1 ? one : several, oddity.count == 1 ? "" : "such as ",
                 STR_ARGS(name));
}

static void add_warnings(Trace *trace, bool has_spans, bool has_samples) {
  warn_of(trace, trace->unmatched, "E event names no open span, and is ignored",
          "E events name no open span, and are ignored");
  warn_of(trace, trace->unclosed, "span never ends, and is counted to the end of its thread",
          "spans never end, and are counted to the end of their threads");
  warn_of(trace, trace->timeless, "event lacks its time or duration, and is ignored",
          "events lack their time or duration, and are ignored");
  warn_of(trace, trace->overlapping, "span outlasts one that it began in; shared time counts once",
          "spans outlast one that they began in; shared time counts once");
  warn_of(trace, trace->summaries,
          "thread holds a sum of Clang's, which the total repeats; --thread 1 leaves it out",
          "threads hold Clang's sums, which the total repeats; --thread 1 leaves them out");
  if (has_spans && has_samples)
    profile_warn(trace->profile, "the trace also has sampled stacks: see --event sampled_ns");
  if (!has_spans && !has_samples)
    profile_warn(trace->profile, "the trace has no B, E or X events and no samples%s",
                 trace->other_events
                     ? "; its async, instant, counter and flow events are not a thread's time"
                     : "");
}

static bool add_stacks(Trace *trace, Sampled *sampled, Error *error) {
  EventId event;
  if (!stack_rows_event(trace->rows, STR("wall_ns"), STR("ns"), &event, error) ||
      !pairing_run(trace, error) || !nesting_run(trace, event, error))
    return false;
  // Samples and spans tell of the same time, so one event cannot hold both. Hermes has only empty
  // spans beside its samples.
  bool has_samples = sampled->samples.held.count;
  bool has_spans = has_samples ? trace->spans_take_time : trace->profile->stack_costs.count > 0;
  if (has_spans && has_samples &&
      !stack_rows_event(trace->rows, STR("sampled_ns"), STR("ns"), &event, error))
    return false;
  if (!sampled_run(sampled, event, has_spans, error))
    return false;
  stack_rows_finish(trace->rows);
  timeline_finish(&trace->timeline);
  add_warnings(trace, has_spans, has_samples);
  return true;
}

bool chrome_read(Input *input, Profile *profile, Error *error) {
  Trace trace;
  trace_init(&trace, profile);
  Sampled sampled = {.trace = &trace};
  bool is_read =
      document_read(input, &sampled, error) &&
      (add_stacks(&trace, &sampled, error) || error_prefix(error, "%s: ", input_name(input)));
  sampled_free(&sampled);
  trace_free(&trace);
  return is_read;
}
