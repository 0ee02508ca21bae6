#include "formats/chrome/pairing.h"

#include "base/memory.h"

#include <glib.h>

// An open span. They form a doubly linked list, so that any can end at once; row 0 is its head.
typedef struct {
  Record begin;
  uint32_t outer, inner, outer_namesake;
  bool has_spare_end; // An E of its name and time came before it, and found nothing open.
} Open;

typedef struct {
  uint32_t innermost;
  uint64_t spare_ends; // At `spare_ns`.
  int64_t spare_ns;
  LaneId spare_lane;
} Namesakes;

typedef struct {
  Trace *trace;
  VEC(Open) opens;
  VEC(uint32_t) free_rows;
  Namesakes *by_name;
} Pairer;

static bool has_spares(const Namesakes *namesakes, const Record *mark) {
  return namesakes->spare_ends && namesakes->spare_ns == mark->time_ns &&
         namesakes->spare_lane == mark->group;
}

static void note_time(Trace *trace, const Record *mark) {
  Lane *lane = &trace->lanes.items[mark->group];
  lane->last_ns = MAX(lane->last_ns, mark->time_ns);
}

static bool begin(Pairer *pairer, Record mark, Error *error) {
  if (!stack_rows_check_depth(pairer->opens.count - pairer->free_rows.count, error))
    return false;
  uint32_t row = pairer->free_rows.count ? pairer->free_rows.items[--pairer->free_rows.count]
                                         : (uint32_t)VEC_PUSH(&pairer->opens, (Open){0});
  Open *opens = pairer->opens.items;
  Namesakes *namesakes = &pairer->by_name[mark.name];
  opens[row] = (Open){mark, opens[0].outer, 0, namesakes->innermost, has_spares(namesakes, &mark)};
  opens[opens[0].outer].inner = row;
  opens[0].outer = namesakes->innermost = row;
  namesakes->spare_ends -= opens[row].has_spare_end;
  note_time(pairer->trace, &mark);
  return true;
}

// The row must be the innermost of its name.
static void end_at(Pairer *pairer, uint32_t row, int64_t end_ns) {
  Open *opens = pairer->opens.items, open = opens[row];
  opens[open.outer].inner = open.inner;
  opens[open.inner].outer = open.outer;
  pairer->by_name[open.begin.name].innermost = open.outer_namesake;
  VEC_PUSH(&pairer->free_rows, row);
  open.begin.duration_ns = end_ns - open.begin.time_ns;
  records_add(&pairer->trace->spans, open.begin);
}

static void end(Pairer *pairer, Record mark) {
  Namesakes *namesakes = &pairer->by_name[mark.name];
  uint32_t row = mark.name ? namesakes->innermost : pairer->opens.items[0].outer;
  if (row) {
    end_at(pairer, row, mark.time_ns);
    note_time(pairer->trace, &mark);
    return;
  }
  oddity_note(&pairer->trace->unmatched, mark.name);
  namesakes->spare_ends = has_spares(namesakes, &mark) ? namesakes->spare_ends + 1 : 1;
  namesakes->spare_ns = mark.time_ns;
  namesakes->spare_lane = mark.group;
}

// A spare end is used only now: it may as well have been that of a span from before the trace.
static void end_lane(Pairer *pairer, LaneId lane) {
  Trace *trace = pairer->trace;
  for (uint32_t row; (row = pairer->opens.items[0].outer);) {
    const Open *open = &pairer->opens.items[row];
    if (open->has_spare_end)
      trace->unmatched.count--;
    else
      oddity_note(&trace->unclosed, open->begin.name);
    end_at(pairer, row,
           open->has_spare_end ? open->begin.time_ns : trace->lanes.items[lane].last_ns);
  }
}

static bool pair_lane(Pairer *pairer, LaneId lane, Error *error) {
  for (Record mark; records_take(&pairer->trace->marks, lane, &mark);) {
    if (mark.serial & 1)
      end(pairer, mark);
    else if (!begin(pairer, mark, error))
      return false;
  }
  end_lane(pairer, lane);
  return true;
}

bool pairing_run(Trace *trace, Error *error) {
  AUTO_FREE Namesakes *by_name = memory_new(trace->texts.by_id.count, sizeof *by_name);
  Pairer pairer = {trace, .by_name = by_name};
  VEC_RESIZE(&pairer.opens, 1);
  records_start(&trace->marks);
  bool is_paired = true;
  for (const Record *next; is_paired && (next = records_peek(&trace->marks));)
    is_paired = pair_lane(&pairer, next->group, error);
  VEC_FREE(&pairer.opens);
  VEC_FREE(&pairer.free_rows);
  records_free(&trace->marks);
  return is_paired && records_check(&trace->marks, error);
}
