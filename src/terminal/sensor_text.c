#include "terminal/sensor_text.h"

#include "analysis/time_events.h"
#include "base/amount.h"
#include "base/memory.h"
#include "model/qml.h"
#include "query/track_rows.h"
#include "terminal/text_table.h"

#include <math.h>

static Cell level_cell(Arena *arena, double level, const char *unit) {
  const double greatest = 0x1p62, least_whole = 100;
  if (!(fabs(level) < greatest))
    return (Cell){STR("unknown"), STR("?"), STYLE_DIM};
  bool has_fraction =
      (*unit == 'W' || *unit == 'J' || (!*unit && level != floor(level))) && level < least_whole;
  Str text = !strcmp(unit, "bytes") ? amount_bytes(arena, llround(level))
                                    : str_format(arena, "%.*f%s%s", has_fraction, level,
                                                 *unit == '%' || !*unit ? "" : " ", unit);
  return (Cell){text, text, STYLE_PLAIN};
}

static void print_devices(Terminal *terminal, const Gpu *gpus, size_t count) {
  enum { FIRST_METRIC = 2, COLUMNS = FIRST_METRIC + GPU_METRIC_COUNT };
  static const TextColumn columns[COLUMNS] = {
      {.title = "GPU"},
      {"Name", CUT_END, 12, 0},
      {"Busy", .brief_rank = 1},
      {"Memory", .brief_rank = 1},
      {"Of", .brief_rank = 1},
      {"Clock", .brief_rank = 1},
      {"Mem clock", .brief_rank = 1},
      {"Temp", .brief_rank = 1},
      {"Power", .brief_rank = 1},
  };
  Arena *arena = &terminal->arena;
  TextTable table = {terminal, columns, .column_count = COLUMNS};
  for (size_t i = 0; i < count; i++) {
    Cell cells[COLUMNS] = {{.text = str_format(arena, "%zu", i)}, {.text = str_from(gpus[i].name)}};
    for (GpuMetric metric = 0; metric < GPU_METRIC_COUNT; metric++)
      cells[FIRST_METRIC + metric] =
          level_cell(arena, gpus[i].values[metric], GPU_METRICS[metric].unit);
    Cell *busy = &cells[FIRST_METRIC + GPU_BUSY];
    if (gpus[i].is_busy_partial)
      busy->text = busy->brief = str_format(arena, ">=%s", busy->text.data);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

void sensor_print_gpus(Terminal *terminal, const Gpu *gpus, size_t count, UserNamer *name_of) {
  static const TextColumn columns[] = {{.title = "GPU"},
                                       {.title = "PID"},
                                       {.title = "Busy"},
                                       {.title = "Memory"},
                                       {"Process", CUT_END, 16, 0}};
  Arena *arena = &terminal->arena;
  print_devices(terminal, gpus, count);
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  for (size_t i = 0; i < count; i++)
    VEC_EACH (user, &gpus[i].users) {
      Cell cells[] = {{.text = str_format(arena, "%zu", i)},
                      {.text = str_format(arena, "%d", user->process)},
                      level_cell(arena, user->values[GPU_BUSY], "%"),
                      level_cell(arena, user->values[GPU_MEMORY_USED], "bytes"),
                      {.text = user->is_foreign ? STR("(an id from outside this container)")
                                                : name_of(arena, user)}};
      text_table_add(&table, cells);
    }
  if (!table.row_count)
    return;
  terminal_skip_line(terminal);
  text_table_print(&table);
}

void sensor_print_tracks(Terminal *terminal, const View *view) {
  static const TextColumn columns[] = {
      {.title = "Mean"}, {.title = "Highest"}, {.title = "Energy"}, {"Track", CUT_END, 30, 0}};
  AUTO_VEC TrackRows rows = track_rows(view);
  if (!rows.count || !(time_events_find(&view->profile).exist || qml_is_profile(&view->profile)))
    return;
  Arena *arena = &terminal->arena;
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  VEC_EACH (row, &rows) {
    Cell cells[] = {level_cell(arena, row->mean, row->unit.data),
                    level_cell(arena, row->highest, row->unit.data),
                    isnan(row->joules) ? (Cell){.text = STR("")}
                                       : level_cell(arena, row->joules, "J"),
                    {.text = str_format(arena, "%s%s%s", row->name.data,
                                        row->series.size ? ": " : "", row->series.data)}};
    text_table_add(&table, cells);
  }
  terminal_skip_line(terminal);
  text_table_print(&table);
}
