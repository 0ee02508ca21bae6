#include "terminal/diff_text.h"

#include "base/amount.h"
#include "base/memory.h"
#include "query/diff/lines.h"
#include "terminal/change_text.h"
#include "terminal/report_text.h"

#include <math.h>

// Of a total, for a trade-off or an inlining to be told; and of the largest change, for a row.
static const double LEAST_TOLD = 0.01, LEAST_ROW = 0.001;

typedef struct {
  Terminal *terminal;
  Arena *arena;
  const DiffVerdict *verdict;
  const Comparison *comparison;
  const CommonEvent *event;
  Scale scale;
  size_t top;
  bool showed_estimate;
} Printer;

static Scale scale_of(const CommonEvent *event) {
  return (Scale){event->unit, event->decimals};
}

static Str ratio_of(Arena *arena, Difference total) {
  return change_ratio(arena, (double)total.of[SIDE_BASE], (double)total.of[SIDE_NEW]);
}

static Str title_of(Arena *arena, const CommonEvent *event) {
  bool says_more = event->unit.size && !amount_has_scale(event->unit) &&
                   !str_equal(event->unit, event->name) && !str_equal(event->unit, STR("count"));
  return says_more ? str_format(arena, "%s (%s)", event->name.data, event->unit.data) : event->name;
}

// "Ir (instructions) fell from 1,000 to 900: -100, -10.0%"
static Str describe_total(const Printer *printer, const CommonEvent *event) {
  Arena *arena = printer->arena;
  Difference total = comparison_total(printer->comparison, event);
  const char *title = title_of(arena, event).data;
  const char *base = change_amount(arena, scale_of(event), total.of[SIDE_BASE]).text.data;
  const char *new = change_amount(arena, scale_of(event), total.of[SIDE_NEW]).text.data;
  if (!difference_change(total))
    return str_format(arena, "%s is unchanged at %s", title, new);
  Str ratio = ratio_of(arena, total);
  Str size = str_format(arena, "%s%s%s", change_signed(arena, scale_of(event), total).text.data,
                        ratio.size ? ", " : "", ratio.data);
  const char *noise = change_amount(arena, scale_of(event), total.noise).text.data;
  if (!difference_is_clear(total))
    return str_format(
        arena, "No clear change in %s: from %s to %s (%s) is within the sampling noise of %s%s",
        title, base, new, size.data, printer->terminal->glyphs->plus_minus, noise);
  Str text = str_format(arena, "%s %s from %s to %s: %s", title,
                        difference_change(total) > 0 ? "rose" : "fell", base, new, size.data);
  return total.noise ? str_format(arena, "%s, which exceeds the sampling noise of %s%s", text.data,
                                  printer->terminal->glyphs->plus_minus, noise)
                     : text;
}

// 1 for a rise that matters, -1 for such a fall, and otherwise 0. Waiting varies by milliseconds.
static int direction_of(const Printer *printer, const CommonEvent *event) {
  const int64_t least_ns = 5000000;
  Difference total = comparison_total(printer->comparison, event);
  double change = (double)difference_change(total);
  if (!difference_is_clear(total) ||
      fabs(change) < LEAST_TOLD * fabs((double)total.of[SIDE_BASE]) ||
      (amount_unit_ns(event->unit) == 1 && fabs(change) < (double)least_ns))
    return 0;
  return change > 0 ? 1 : -1;
}

static void print_verdict(const Printer *printer) {
  CommonEvents events = printer->comparison->events;
  terminal_say(printer->terminal, STYLE_BOLD, "%s", describe_total(printer, printer->event).data);
  int direction = direction_of(printer, printer->event);
  Str others = STR("");
  for (const CommonEvent *event = events.items; event < events.items + events.count; event++) {
    int own = direction_of(printer, event);
    if (!own || own == direction ||
        (str_equal(event->name, STR(SAMPLES_EVENT)) && comparison_weight(printer->comparison)))
      continue;
    Difference total = comparison_total(printer->comparison, event);
    Str ratio = ratio_of(printer->arena, total);
    others = str_format(
        printer->arena, "%s%s%s %s (%s)", others.data, others.size ? ", " : "", event->name.data,
        own > 0 ? "rose" : "fell",
        ratio.size ? ratio.data : change_signed(printer->arena, scale_of(event), total).text.data);
  }
  if (others.size)
    terminal_say(printer->terminal, STYLE_WARM, "%s %s", direction ? "A trade-off:" : "But",
                 others.data);
}

static void print_limits(const Printer *printer) {
  const DiffVerdict *verdict = printer->verdict;
  for (const Limit *limit = verdict->limits; limit < verdict->limits + verdict->limit_count;
       limit++) {
    Difference total = comparison_total(
        printer->comparison, common_events_named(printer->comparison->events, limit->name));
    Str ratio = ratio_of(printer->arena, total);
    if (verdict_exceeds(verdict, limit))
      terminal_say(printer->terminal, STYLE_HOT,
                   "Limit exceeded: %.*s may rise by %.*s%%, and is %s", STR_ARGS(limit->name),
                   STR_ARGS(limit->percent), ratio.size ? ratio.data : "up from nothing");
    else
      terminal_say(printer->terminal, STYLE_PLAIN, "Within the limit: %.*s may rise by %.*s%%",
                   STR_ARGS(limit->name), STR_ARGS(limit->percent));
  }
}

static void print_events(const Printer *printer) {
  static const TextColumn columns[] = {{"Event", CUT_END, 16, 0},
                                       {"Base", .brief_rank = BRIEF_TOGETHER},
                                       {"New", .brief_rank = BRIEF_TOGETHER},
                                       {"Change", .brief_rank = BRIEF_TOGETHER},
                                       {.title = ""},
                                       {"", CUT_PROSE, 0, 0}};
  CommonEvents events = printer->comparison->events;
  TextTable table = {printer->terminal, columns, .column_count = COUNT_OF(columns)};
  for (const CommonEvent *event = events.items; event < events.items + events.count; event++) {
    Difference total = comparison_total(printer->comparison, event);
    Cell cells[] = {{.text = event->name},
                    change_amount(printer->arena, scale_of(event), total.of[SIDE_BASE]),
                    change_amount(printer->arena, scale_of(event), total.of[SIDE_NEW]),
                    change_signed(printer->arena, scale_of(event), total),
                    {.text = ratio_of(printer->arena, total)},
                    {total.noise && !difference_is_clear(total) ? STR("within the noise") : STR(""),
                     .style = STYLE_DIM}};
    text_table_add(&table, cells);
  }
  terminal_skip_line(printer->terminal);
  text_table_print(&table);
}

static Str note_of(const Change *change, Difference self) {
  const Inlining *inlining = change->inlining;
  if (inlining && !inlining->is_proven)
    return STR("inlining?");
  if (inlining &&
      (change->rows[SIDE_BASE] == inlining->callee || change->rows[SIDE_NEW] == inlining->callee))
    return inlining->inlined_in == SIDE_NEW ? STR("now inlined") : STR("was inlined");
  if (inlining)
    return STR("inlining");
  if (self.noise && !difference_is_clear(self))
    return STR("noise");
  return !change->rows[SIDE_BASE] ? STR("new") : !change->rows[SIDE_NEW] ? STR("gone") : STR("");
}

static void fill_call_cells(const Printer *printer, const Change *change, Cell *calls,
                            Cell *per_call) {
  Difference counts = {0}, means = {0};
  bool has_count[SIDE_COUNT], has_mean[SIDE_COUNT];
  EACH_SIDE (side) {
    const Row *row = change->rows[side];
    has_count[side] = row && row->calls != CALLS_UNKNOWN;
    has_mean[side] = has_count[side] && row_outermost_calls(row) > 0;
    counts.of[side] = has_count[side] ? row->calls : 0;
    if (has_mean[side])
      means.of[side] = llroundl((long double)row->inclusive[printer->event->ids[side]] /
                                row_outermost_calls(row));
  }
  *calls = change_both(printer->terminal, (Scale){STR(""), 0}, counts, has_count);
  *per_call = change_both(printer->terminal, printer->scale, means, has_mean);
  per_call->brief = STR("");
}

static Cell inclusive_cell(Printer *printer, const Change *change) {
  Cell cell = change_signed(printer->arena, printer->scale,
                            comparison_inclusive(printer->comparison, change, printer->event));
  EACH_SIDE (side)
    if (change->rows[side] && change->rows[side]->estimates & ESTIMATE_INCLUSIVE) {
      printer->showed_estimate = true;
      return (Cell){str_format(printer->arena, "~%s", cell.text.data),
                    str_format(printer->arena, "~%s", cell.brief.data), cell.style};
    }
  return cell;
}

// The rows that changed enough to show, of which those past `top` are only counted.
static Changes changed_rows(const Printer *printer, Changes changes, size_t *left_out) {
  double least = 0;
  size_t count = 0;
  for (*left_out = 0; count + *left_out < changes.count;) {
    const Change *change = &changes.items[count + *left_out];
    double size = fabs(
        (double)difference_change(comparison_self(printer->comparison, change, printer->event)));
    least = count || printer->top == SIZE_MAX ? least : LEAST_ROW * size;
    if (size == 0)
      break;
    ++*(count < printer->top && size >= least ? &count : left_out);
  }
  return (Changes){changes.items, count};
}

static void print_table(const Printer *printer, TextTable *table, size_t left_out) {
  if (!table->row_count)
    return;
  terminal_skip_line(printer->terminal);
  text_table_print(table);
  if (left_out)
    terminal_say(printer->terminal, STYLE_DIM, "%s and %s more that changed less",
                 printer->terminal->glyphs->ellipsis, decimal_grouped((int64_t)left_out, 0).text);
}

static void print_functions(Printer *printer) {
  enum { CHANGE, SELF, INCLUSIVE, CALLS, PER_CALL, NAME, NOTE, WHERE, COLUMNS };
  static const TextColumn columns[COLUMNS] = {
      {"Change", .brief_rank = BRIEF_TOGETHER},
      {"Self", .brief_rank = 2},
      {"Inclusive", .brief_rank = BRIEF_TOGETHER},
      {"Calls", .brief_rank = 2},
      {"Per call", .brief_rank = 4},
      {"Function", CUT_NAME, 18, 0},
      {"", CUT_PROSE, 11, 0},
      {"Where", CUT_START, 14, 1},
  };
  TextTable table = {printer->terminal, columns, .column_count = COLUMNS};
  size_t left_out;
  Changes rows = changed_rows(printer, printer->verdict->functions, &left_out);
  for (const Change *change = rows.items; change < rows.items + rows.count; change++) {
    Difference self = comparison_self(printer->comparison, change, printer->event);
    Figures figures = {printer->terminal, .graph = printer->comparison->graphs[SIDE_NEW]};
    Cell cells[COLUMNS] = {
        change_signed(printer->arena, printer->scale, self),
        change_both(printer->terminal, printer->scale, self,
                    (bool[]){change->rows[SIDE_BASE], change->rows[SIDE_NEW]}),
        inclusive_cell(printer, change),
        [NAME] = {.text = change_row(change)->name},
        {note_of(change, self), .style = STYLE_DIM},
        report_place_cell(&figures, change_row(change)),
    };
    fill_call_cells(printer, change, &cells[CALLS], &cells[PER_CALL]);
    text_table_add(&table, cells);
  }
  print_table(printer, &table, left_out);
}

static void print_inlinings(const Printer *printer) {
  Inlinings inlinings = printer->verdict->inlinings;
  double total = fabs((double)comparison_total(printer->comparison, printer->event).of[SIDE_BASE]);
  size_t count = 0;
  for (const Inlining *inlining = inlinings.items; inlining < inlinings.items + inlinings.count;
       inlining++) {
    if ((double)inlining->moved < LEAST_TOLD * total)
      continue;
    if (!count++)
      terminal_skip_line(printer->terminal);
    terminal_say(
        printer->terminal, STYLE_PLAIN,
        "%s changed: %.*s is %s inlined into %.*s, so %s only moved. The %zu functions "
        "together changed by %s.",
        inlining->is_proven ? "Inlining" : "Perhaps inlining", STR_ARGS(inlining->callee->name),
        inlining->inlined_in == SIDE_NEW ? "now" : "no longer", STR_ARGS(inlining->host->name),
        change_amount(printer->arena, printer->scale, inlining->moved).text.data,
        inlining->function_count,
        change_signed(printer->arena, printer->scale, (Difference){.of = {0, inlining->change}})
            .text.data);
  }
}

static void print_lines(Printer *printer, SourceText *const sources[SIDE_COUNT]) {
  static const TextColumn columns[] = {
      {"Change", .brief_rank = BRIEF_TOGETHER},
      {"With libraries", .brief_rank = 2},
      {"Line", CUT_START, 14, 0},
      {"", CUT_PROSE, 5, 0},
      {"Function", CUT_NAME, 14, 1},
      {"Source", CUT_END, 24, 0},
  };
  TextTable table = {printer->terminal, columns, .column_count = COUNT_OF(columns)};
  size_t left_out;
  Changes rows = changed_rows(printer, printer->verdict->lines, &left_out);
  for (const Change *change = rows.items;
       changes_have_lines(rows) && change < rows.items + rows.count; change++) {
    Side side = change->rows[SIDE_NEW] ? SIDE_NEW : SIDE_BASE;
    const Row *row = change->rows[side];
    Difference self = comparison_self(printer->comparison, change, printer->event);
    Figures figures = {printer->terminal, .graph = printer->comparison->graphs[side]};
    Cell cells[] = {
        change_signed(printer->arena, printer->scale, self),
        change_both(printer->terminal, printer->scale, self,
                    (bool[]){change->rows[SIDE_BASE], change->rows[SIDE_NEW]}),
        {.text = figures_place(&figures, row)},
        {note_of(change, self), .style = STYLE_DIM},
        {row->name, .style = STYLE_DIM},
        {.text = source_text_trimmed(sources[side], row->file_id, row->line)},
    };
    text_table_add(&table, cells);
  }
  print_table(printer, &table, left_out);
}

void diff_print(Terminal *terminal, const DiffVerdict *verdict,
                SourceText *const sources[SIDE_COUNT], size_t top) {
  Printer printer = {terminal,       &terminal->arena,         verdict,   verdict->comparison,
                     verdict->event, scale_of(verdict->event), .top = top};
  print_verdict(&printer);
  print_limits(&printer);
  if (verdict->comparison->events.count > 1)
    print_events(&printer);
  print_functions(&printer);
  print_inlinings(&printer);
  print_lines(&printer, sources);
  bool is_sampled = comparison_total(printer.comparison, printer.event).noise;
  if (printer.showed_estimate || is_sampled)
    terminal_skip_line(terminal);
  if (printer.showed_estimate)
    terminal_say(terminal, STYLE_DIM,
                 "~ marks an estimate: a call graph cannot give this figure exactly.");
  if (is_sampled)
    terminal_say(terminal, STYLE_DIM,
                 "Noise is what the sampling alone explains, 99 times in 100. Runs also vary by "
                 "themselves, and 'quern bench' allows for that.");
}
