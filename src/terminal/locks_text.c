#include "terminal/locks_text.h"

#include "base/memory.h"
#include "query/lock_rows.h"
#include "terminal/report_text.h"

enum { MOST_IN_SUMMARY = 4, MOST_SITES = 8 };
enum { WHOLE_PLACE = 80 }; // So wide that a place turns brief before it would be cut.

// "queue.mutex (mutex)", but "mutex at 0x5618e2c0".
static Str describe_lock(Figures *figures, const LockRow *row) {
  const char *kind = lock_kind_name(row->lock->kind);
  return lock_name_has_kind(row)
             ? row->name
             : str_format(&figures->terminal->arena, "%s (%s)", row->name.data, kind);
}

// In brief it is the user's line alone, if there is one.
static Cell place_cell(Figures *figures, const StackSite *site) {
  const Profile *profile = figures->graph->profile;
  Str text = own_place_text(&figures->terminal->arena, profile, &site->place);
  Str position = figures_position(figures, site->place.file, site->place.line);
  return (Cell){.text = text, .brief = position.size ? position : text};
}

static Cell costliest_place_cell(Figures *figures, const LockSide *side) {
  if (!side->sites.count)
    return (Cell){0};
  const StackSite *site = &side->sites.items->site;
  Str callee = profile_string(figures->graph->profile, site->callee);
  return site->place.function ? place_cell(figures, site) : (Cell){callee, callee, STYLE_DIM};
}

bool locks_print_summary(Figures *figures) {
  if (!figures->graph->times.exist)
    return false;
  static const TextColumn columns[] = {{.title = "Wait"},
                                       {"Threads", .brief_rank = 4},
                                       {"Lock", CUT_NAME, 22, 0},
                                       {"Waiting at", CUT_START, WHOLE_PLACE, BRIEF_TOGETHER},
                                       {"Holder at", CUT_START, WHOLE_PLACE, BRIEF_TOGETHER}};
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  LockRows locks = lock_rows(&figures->terminal->arena, figures->graph->view);
  int64_t wall_ns = time_events_wall(figures->graph->times, figures->graph->total);
  for (size_t i = 0; i < locks.count && i < MOST_IN_SUMMARY; i++) {
    const LockRow *row = &locks.items[i];
    if (!figures_time_matters(row->waiters.wait_ns, wall_ns))
      break;
    Cell cells[] = {
        {.text = figures_time(figures, row->waiters.wait_ns)},
        {.text = figures_count(figures, (int64_t)row->waiters.thread_count).text},
        {.text = describe_lock(figures, row)},
        costliest_place_cell(figures, &row->waiters),
        costliest_place_cell(figures, &row->holders),
    };
    text_table_add(&table, cells);
  }
  if (!table.row_count)
    return false;
  fputc('\n', figures->terminal->stream);
  text_table_print(&table);
  return true;
}

enum { WAIT, THREADS, WHO, WHERE, CALLEE, COLUMN_COUNT };

typedef struct {
  Figures *figures;
  const Profile *profile;
  TextTable table;
  size_t most_sites;
} Printer;

static void add_rest(Printer *printer, const char *role, int64_t wait_ns, Str remark) {
  Cell cells[COLUMN_COUNT] = {
      [WAIT] = {.text = figures_time(printer->figures, wait_ns)},
      [WHO] = {.text = str_from(role)},
      [WHERE] = {remark, remark, STYLE_DIM},
  };
  if (wait_ns > 0)
    text_table_add(&printer->table, cells);
}

static void add_side(Printer *printer, const LockSide *side, bool is_holders) {
  Figures *figures = printer->figures;
  Arena *arena = &figures->terminal->arena;
  const char *role = is_holders ? "holder" : "waiter";
  int64_t left_ns = side->wait_ns;
  size_t shown = 0;
  for (; shown < side->sites.count && shown < printer->most_sites; shown++) {
    const WaitGroup *group = &side->sites.items[shown];
    Str who = str_from(role);
    if (is_holders)
      who = str_format(arena, "%s, %.*s", role, STR_ARGS(wait_cause_text(group->site.cause)));
    Cell cells[] = {
        {.text = figures_time(figures, group->wait_ns)},
        {.text = figures_count(figures, (int64_t)group->thread_count).text},
        {.text = who},
        place_cell(figures, &group->site),
        {.text = profile_string(printer->profile, group->site.callee), .style = STYLE_DIM},
    };
    text_table_add(&printer->table, cells);
    left_ns -= group->wait_ns;
  }
  add_rest(printer, role, left_ns,
           figures_plural(figures, (int64_t)(side->sites.count - shown), "more place"));
}

static void print_lock(Printer *printer, const LockRow *row) {
  Figures *figures = printer->figures;
  const Profile *profile = printer->profile;
  Str process = STR("");
  if (profile->parts.count > 1)
    process = str_format(&figures->terminal->arena, " of process %u",
                         profile->parts.items[row->lock->part].process_id);
  terminal_say(figures->terminal, STYLE_BOLD, "%s%s: %s of waiting, by %s",
               describe_lock(figures, row).data, process.data,
               figures_time(figures, row->waiters.wait_ns).data,
               figures_plural(figures, (int64_t)row->waiters.thread_count, "thread").data);
  add_side(printer, &row->waiters, false);
  add_side(printer, &row->holders, true);
  if (row->lock->kind == LOCK_MUTEX)
    add_rest(printer, "holder", row->waiters.wait_ns - row->holders.wait_ns,
             STR("none, or not seen"));
  text_table_print(&printer->table);
}

void locks_print_page(Figures *figures, const Paging *paging) {
  static const TextColumn columns[COLUMN_COUNT] = {{.title = "Wait"},
                                                   {"Threads", .brief_rank = 3},
                                                   {"Who", CUT_END, 24, 0},
                                                   {"Where", CUT_START, WHOLE_PLACE, 2},
                                                   {"In", CUT_NAME, 16, 0}};
  Terminal *terminal = figures->terminal;
  size_t left_out;
  LockRows locks = lock_rows_page(&terminal->arena, figures->graph, paging, &left_out);
  Printer printer = {figures,
                     locks.profile,
                     {terminal, columns, .column_count = COUNT_OF(columns)},
                     paging->top == SIZE_MAX ? SIZE_MAX : MOST_SITES};
  for (size_t i = 0; i < locks.count; i++) {
    if (i)
      fputc('\n', terminal->stream);
    print_lock(&printer, &locks.items[i]);
  }
  report_print_left_out(figures, (Page){.left_out = left_out});
  if (!locks.count && !left_out)
    terminal_say(terminal, STYLE_PLAIN, "%s",
                 paging->filters ? "Nothing matches the filter."
                                 : "No thread was seen to wait for a lock.");
}
