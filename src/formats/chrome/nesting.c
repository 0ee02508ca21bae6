#include "formats/chrome/nesting.h"

#include "base/memory.h"
#include "base/radix.h"

#include <glib.h>
#include <string.h>

// A span that ends under others gives each of them a new stack. Under more than so many it goes on
// until they are fewer, or the work would be quadratic.
enum { MOST_MOVED_SPANS = 32 };

// A span that outlasts its caller is cut into pieces, each with its own stack.
typedef struct {
  int64_t end_ns, soonest_end_ns; // The latter of it and all further out.
  int64_t piece_start_ns, longest_piece_ns;
  StackPlace place;
  uint32_t cost, longest_cost; // The call is counted where most of it was.
} Frame;

typedef struct {
  Trace *trace;
  EventId event;
  ThreadId thread;
  int64_t now_ns;
  VEC(Frame) frames;
  LocationId *locations; // By name; unknown until it is wanted.
} Nester;

static uint32_t parse_line(Str digits) {
  g_autofree char *text = g_strndup(digits.data, digits.size);
  guint64 line = 0;
  g_ascii_string_to_unsigned(text, DECIMAL, 0, UINT32_MAX, &line, NULL);
  return (uint32_t)line;
}

// VizTracer writes "solve (/src/app.py:12)".
static void find_place(NamedFrame *frame) {
  Str name = frame->name;
  const char *open = memmem(name.data, name.size, " (/", strlen(" (/"));
  const char *colon = memrchr(name.data, ':', name.size), *last = name.data + name.size - 1;
  if (!open || !colon || colon < open || *last != ')')
    return;
  frame->line = frame->defined_line = parse_line((Str){colon + 1, (size_t)(last - colon - 1)});
  open += strlen(" (");
  if (frame->line)
    frame->file = frame->defined_file = (Str){open, (size_t)(colon - open)};
}

static LocationId locate(Nester *nester, StringId name) {
  if (!nester->locations[name]) {
    NamedFrame frame = {.name = trace_text(nester->trace, name)};
    if (name)
      find_place(&frame);
    nester->locations[name] = stack_rows_locate(nester->trace->rows, LOCATION_UNKNOWN, &frame);
  }
  return nester->locations[name];
}

static bool begin_piece(Nester *nester, Frame *frame, Error *error) {
  const Frame *outer = frame == nester->frames.items ? NULL : frame - 1;
  LocationId location = frame->place.location;
  frame->place = outer ? outer->place : (StackPlace){0};
  frame->soonest_end_ns = outer ? MIN(outer->soonest_end_ns, frame->end_ns) : frame->end_ns;
  frame->piece_start_ns = nester->now_ns;
  if (!stack_rows_enter(nester->trace->rows, &frame->place, location, error))
    return false;
  frame->cost = stack_rows_cost(nester->trace->rows, nester->thread, frame->place);
  return true;
}

static void end_piece(Nester *nester, Frame *frame) {
  int64_t duration_ns = nester->now_ns - frame->piece_start_ns;
  if (duration_ns > frame->longest_piece_ns) {
    frame->longest_piece_ns = duration_ns;
    frame->longest_cost = frame->cost;
  }
  timeline_add_span(
      &nester->trace->timeline,
      (Span){frame->piece_start_ns, duration_ns, nester->thread, SPAN_CALL, frame->place.stack});
}

static bool spend_until(Nester *nester, int64_t time_ns, Error *error) {
  int64_t spent_ns = time_ns - nester->now_ns;
  if (spent_ns <= 0)
    return true;
  nester->now_ns = time_ns;
  return !nester->frames.count ||
         stack_rows_add(nester->trace->rows, nester->frames.items[nester->frames.count - 1].cost,
                        nester->event, spent_ns, error);
}

static size_t find_soonest(const Nester *nester) {
  const Frame *frames = nester->frames.items;
  size_t count = nester->frames.count, soonest = count - 1;
  for (size_t at = count - 1; at-- && count - at <= MOST_MOVED_SPANS + 1 &&
                              frames[at].soonest_end_ns < frames[soonest].end_ns;)
    if (frames[at].end_ns < frames[soonest].end_ns)
      soonest = at;
  return soonest;
}

static bool end_frame(Nester *nester, size_t ending, Error *error) {
  Frame *frames = nester->frames.items;
  for (size_t at = nester->frames.count; at-- > ending;)
    end_piece(nester, &frames[at]);
  if (!stack_rows_add_calls(nester->trace->rows, frames[ending].longest_cost, 1, error))
    return false;
  nester->frames.count--;
  for (size_t at = ending; at < nester->frames.count; at++) {
    frames[at] = frames[at + 1];
    if (!begin_piece(nester, &frames[at], error))
      return false;
  }
  return true;
}

static bool advance(Nester *nester, int64_t time_ns, Error *error) {
  while (nester->frames.count) {
    size_t soonest = find_soonest(nester);
    int64_t end_ns = nester->frames.items[soonest].end_ns;
    if (end_ns > time_ns)
      break;
    if (!spend_until(nester, end_ns, error) || !end_frame(nester, soonest, error))
      return false;
  }
  return spend_until(nester, time_ns, error);
}

static bool begin_span(Nester *nester, Record span, Error *error) {
  Frame added = {.end_ns = span.time_ns + span.duration_ns,
                 .longest_piece_ns = -1,
                 .place.location = locate(nester, span.name)};
  nester->trace->spans_take_time |= span.duration_ns > 0;
  size_t depth = VEC_PUSH(&nester->frames, added);
  Frame *frame = &nester->frames.items[depth];
  if (depth && frame[-1].soonest_end_ns < frame->end_ns)
    oddity_note(&nester->trace->overlapping, span.name);
  return begin_piece(nester, frame, error);
}

static bool nest_lane(Nester *nester, Record first, Error *error) {
  nester->thread = trace_thread(nester->trace, first.group, false);
  nester->now_ns = first.time_ns;
  for (Record span; records_take(&nester->trace->spans, first.group, &span);)
    if (!advance(nester, span.time_ns, error) || !begin_span(nester, span, error))
      return false;
  return advance(nester, nester->trace->lanes.items[first.group].last_ns, error);
}

bool nesting_run(Trace *trace, EventId event, Error *error) {
  AUTO_FREE LocationId *locations = memory_new(trace->texts.by_id.count, sizeof *locations);
  Nester nester = {trace, event, .locations = locations};
  records_start(&trace->spans);
  bool is_nested = true;
  for (const Record *next; is_nested && (next = records_peek(&trace->spans));)
    is_nested = nest_lane(&nester, *next, error);
  VEC_FREE(&nester.frames);
  records_free(&trace->spans);
  return is_nested && records_check(&trace->spans, error);
}
