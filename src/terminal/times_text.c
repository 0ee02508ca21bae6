#include "terminal/times_text.h"

#include "analysis/thread_times.h"
#include "base/memory.h"
#include "base/time_units.h"
#include "query/lock_rows.h"
#include "query/names.h"

enum { MOST_WAITS = 6, NEARLY_ALL_PART = 10 };

static ThreadTimes times_of(Figures *figures) {
  return thread_times_new(&figures->terminal->arena, profile_with_waits(figures->graph->view));
}

static Str describe_extent(Figures *figures, const ThreadTimes *times) {
  Arena *arena = &figures->terminal->arena;
  if (times->thread_count < 2)
    return STR("");
  Str threads = figures_plural(figures, (int64_t)times->thread_count, "thread");
  if (times->process_count < 2)
    return str_format(arena, ", added over %s", threads.data);
  return str_format(arena, ", added over %s of %zu processes", threads.data, times->process_count);
}

static void print_method(Figures *figures) {
  const Graph *graph = figures->graph;
  Str method = profile_string(graph->profile, graph->profile->method);
  if (graph->sampling.exists && method.size)
    terminal_say(figures->terminal, STYLE_DIM, "%s, by %s",
                 figures_plural(figures, graph->total[graph->sampling.samples], "sample").data,
                 method.data);
}

void times_print_totals(Figures *figures, const char *prefix) {
  if (!figures->graph->times.exist)
    return;
  ThreadTimes times = times_of(figures);
  Str elapsed = STR("");
  if (times.elapsed_ns)
    elapsed = str_format(&figures->terminal->arena, "%s elapsed; ",
                         figures_time(figures, times.elapsed_ns).data);
  terminal_say(figures->terminal, STYLE_BOLD, "%s%s%s on the CPU and %s off it%s", prefix,
               elapsed.data, figures_time(figures, times.all.cpu_ns).data,
               figures_time(figures, times.all.off_cpu_ns).data,
               describe_extent(figures, &times).data);
  print_method(figures);
}

static WaitCause longest_cause(const TimeSpent *spent) {
  WaitCause most = 0;
  for (WaitCause cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
    most = spent->cause_ns[cause] > spent->cause_ns[most] ? cause : most;
  return most;
}

// "1.20 s sleeping, 300 ms runnable", the longest first.
static Str describe_causes(Figures *figures, TimeSpent spent) {
  Str text = STR("");
  for (;;) {
    WaitCause most = longest_cause(&spent);
    if (!figures_time_matters(spent.cause_ns[most], spent.off_cpu_ns))
      return text;
    text = str_format(&figures->terminal->arena, "%s%s%s %.*s", text.data, text.size ? ", " : "",
                      figures_time(figures, spent.cause_ns[most]).data,
                      STR_ARGS(wait_cause_text(most)));
    spent.cause_ns[most] = 0;
  }
}

// The user's line, or else the program that waits, if it is one of several.
static Str describe_origin(Figures *figures, const WaitGroup *group) {
  const Profile *profile = figures->graph->profile;
  if (group->site.place.line || profile->parts.count == 1)
    return figures_position(figures, group->site.place.file, group->site.place.line);
  const ThreadWait *most = group->threads;
  for (size_t i = 0; i < group->thread_count; i++)
    most = group->threads[i].wait_ns > most->wait_ns ? &group->threads[i] : most;
  const Part *part = &profile->parts.items[profile->threads.items[most->thread].part];
  Str program = name_of_program(profile_string(profile, part->command));
  return str_format(&figures->terminal->arena, "%.*s%s", STR_ARGS(program),
                    most->wait_ns < group->wait_ns - group->wait_ns / NEARLY_ALL_PART ? " and more"
                                                                                      : "");
}

Str times_print_waits(Figures *figures) {
  Terminal *terminal = figures->terminal;
  if (!figures->graph->times.exist)
    return STR("");
  ThreadTimes times = times_of(figures);
  int64_t wall_ns = time_spent_wall(&times.all);
  if (!figures_time_matters(times.all.off_cpu_ns, wall_ns))
    return STR("");
  fputc('\n', terminal->stream);
  terminal_say(terminal, STYLE_BOLD, "Off the CPU: %s", describe_causes(figures, times.all).data);

  static const TextColumn columns[] = {
      {.title = "Time"},           {"Threads", .brief_rank = 1},  {"Cause", CUT_END, 19, 0},
      {"Where", CUT_START, 20, 0}, {"Function", CUT_NAME, 12, 2}, {"In", CUT_NAME, 20, 0}};
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  const Profile *profile = profile_with_waits(figures->graph->view);
  WaitGroups waits = thread_times_waits(&terminal->arena, profile);
  StringId function = STRING_EMPTY;
  for (size_t i = 0; i < waits.count && i < MOST_WAITS; i++) {
    const WaitGroup *group = &waits.items[i];
    if (!figures_time_matters(group->wait_ns, wall_ns))
      break;
    const OwnPlace *place = &group->site.place;
    Str name = profile_string(profile, place->function);
    if (!function && place->line)
      function = place->function;
    Cell threads = figures_count(figures, (int64_t)group->thread_count);
    Cell cells[] = {
        {.text = figures_time(figures, group->wait_ns)},
        {.text = times.thread_count > 1 ? threads.text : STR("")},
        {.text = wait_cause_text(group->site.cause)},
        {.text = describe_origin(figures, group)},
        {.text = name, .brief = place->line ? STR("") : name},
        {.text = profile_string(profile, group->site.callee), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
  return profile_string(profile, function);
}

static Str describe_rate(Figures *figures, int64_t count, int64_t elapsed_ns) {
  return str_format(&figures->terminal->arena, "%.1f",
                    (double)count * NS_PER_S / (double)elapsed_ns);
}

void times_print_wakeups(Figures *figures) {
  static const TextColumn columns[] = {{.title = "A second"},         {.title = "Count"},
                                       {"Threads", .brief_rank = 1},  {"Where", CUT_START, 20, 0},
                                       {"Function", CUT_NAME, 12, 0}, {"In", CUT_NAME, 20, 0}};
  Terminal *terminal = figures->terminal;
  const Profile *profile = profile_with_waits(figures->graph->view);
  WaitGroups groups = thread_times_wakeups(&terminal->arena, profile);
  int64_t elapsed_ns = groups.count ? times_of(figures).elapsed_ns : 0;
  if (!elapsed_ns)
    return;
  int64_t total = figures->graph->total[event_named(profile, STR(WAKEUPS_EVENT))];
  terminal_skip_line(terminal);
  terminal_say(terminal, STYLE_BOLD, "Wake-ups: %s a second",
               describe_rate(figures, total, elapsed_ns).data);
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  for (const WaitGroup *group = groups.items;
       group < groups.items + groups.count && table.row_count < MOST_WAITS; group++) {
    Cell cells[] = {
        {.text = describe_rate(figures, group->wait_ns, elapsed_ns)},
        {.text = figures_count(figures, group->wait_ns).text},
        {.text = figures_count(figures, (int64_t)group->thread_count).text},
        {.text = describe_origin(figures, group)},
        {.text = profile_string(profile, group->site.place.function)},
        {.text = profile_string(profile, group->site.callee), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

void times_print_threads(Figures *figures, RowList threads) {
  static const TextColumn columns[] = {
      {"Self", .brief_rank = 2},   {.title = "Lifetime"},      {.title = "CPU"},
      {.title = "Off CPU"},        {"Mostly", CUT_END, 19, 3}, {"Thread", CUT_END, 24, 0},
      {"Command", CUT_END, 16, 1},
  };
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  const Profile *profile = figures->graph->profile;
  ThreadTimes times = times_of(figures);
  for (const Row *row = threads.items; row < threads.items + threads.count; row++) {
    const TimeSpent *spent = &times.threads[row->id];
    WaitCause cause = longest_cause(spent);
    StringId command = profile->parts.items[profile->threads.items[row->id].part].command;
    Cell cells[] = {
        figures_cost(figures, row->self, false),
        {.text = figures_time(figures, time_spent_wall(spent))},
        {.text = figures_time(figures, spent->cpu_ns)},
        {.text = figures_time(figures, spent->off_cpu_ns)},
        {.text =
             wait_cause_text(spent->cause_ns[cause] > spent->cpu_ns ? cause : WAIT_CAUSE_COUNT)},
        {.text = row->name},
        {.text = profile_string(profile, command), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}
