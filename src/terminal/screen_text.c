#include "terminal/screen_text.h"

#include "base/amount.h"
#include "base/memory.h"

enum { SURFACES_IN_SUMMARY = 3, FRAMES_IN_SUMMARY = 3, MOST_DOINGS = 10, MOST_STACK_FRAMES = 8 };
enum { LEAST_DOING_PART = 100 };

static void print_figures(Figures *figures, const ScreenRows *rows, const ScreenRow *row) {
  Terminal *terminal = figures->terminal;
  const Screen *screen = &row->screen;
  Str text = figures_plural(figures, (int64_t)screen->count + (screen->first != NULL), "frame");
  if (screen->count)
    text = str_format(&terminal->arena, "%s, %.1f a second; %s over the budget of %s", text.data,
                      screen->rate_hz,
                      row->over_count ? decimal_grouped((int64_t)row->over_count, 0).text : "none",
                      figures_time(figures, rows->budget_ns).data);
  terminal_say(terminal, STYLE_BOLD, "Frames (%s): %s", row->name.data, text.data);
  text = STR("");
  for (size_t i = 0; screen->count && i < SHOWN_PERCENTILE_COUNT; i++)
    text =
        str_format(&terminal->arena, "%sp%u %s, ", text.data, SHOWN_PERCENTILES[i],
                   figures_time(figures, screen_percentile_ns(screen, SHOWN_PERCENTILES[i])).data);
  if (screen->count)
    terminal_say(terminal, STYLE_PLAIN, "%slongest %s", text.data,
                 figures_time(figures, screen->slowest[0]->duration_ns).data);
  if (screen->first)
    terminal_say(terminal, STYLE_DIM, "The first came after %s, and is in none of the figures.",
                 figures_time(figures, screen->first->duration_ns).data);
}

static Cell time_cell(Figures *figures, int64_t time_ns, bool is_known) {
  return (Cell){.text = is_known ? figures_time(figures, time_ns) : STR("")};
}

// "3, 1.50 KiB", and in brief the amount alone.
static Cell counted_cell(Arena *arena, uint32_t count, Str amount) {
  return count ? (Cell){.text = str_format(arena, "%u, %s", count, amount.data), .brief = amount}
               : (Cell){0};
}

static void add_frame(Figures *figures, TextTable *table, const ScreenRows *rows,
                      const ScreenFrame *frame, const Doing *culprit) {
  Arena *arena = &figures->terminal->arena;
  bool has_scene = frame->flags & SCREEN_FRAME_HAS_SCENE;
  Str position = culprit ? own_place_text(arena, rows->profile, &culprit->site.place) : STR("");
  Str cause = culprit ? doing_text(arena, rows->profile, culprit) : STR("");
  Cell cells[] = {
      {.text = frame->number ? str_format(arena, "%u", frame->number) : STR("usual")},
      time_cell(figures, time_range_length_ns((TimeRange){rows->zero_ns, frame->start_ns}),
                frame->number),
      {.text = figures_time(figures, frame->duration_ns),
       .style = frame->duration_ns > rows->budget_ns ? STYLE_HOT : STYLE_PLAIN},
      time_cell(figures, frame->layout_ns, has_scene),
      time_cell(figures, frame->render_ns, has_scene),
      time_cell(figures, frame->present_ns, frame->flags & SCREEN_FRAME_HAS_PRESENT),
      time_cell(figures, frame->gpu_ns, frame->flags & SCREEN_FRAME_HAS_GPU_TIME),
      figures_count(figures, frame->flags & SCREEN_FRAME_HAS_GL_CALLS ? (int64_t)frame->draw_calls
                                                                      : CALLS_UNKNOWN),
      counted_cell(arena, frame->uploads, amount_bytes(arena, frame->upload_bytes)),
      counted_cell(arena, frame->stalls, figures_time(figures, frame->stall_ns)),
      {.text = cause, .brief = position.size ? position : cause},
  };
  text_table_add(table, cells);
}

static void print_frames(Figures *figures, const ScreenRows *rows, const ScreenRow *row,
                         const Contrast *contrasts, size_t count) {
  static const TextColumn columns[] = {{.title = "Frame"},
                                       {"At", .brief_rank = 1},
                                       {.title = "Time"},
                                       {"Layout", .brief_rank = 5},
                                       {"Render", .brief_rank = 5},
                                       {"Present", .brief_rank = 5},
                                       {.title = "GPU"},
                                       {"Draws", .brief_rank = 2},
                                       {"Uploads", .brief_rank = 2},
                                       {"Stalls", .brief_rank = 2},
                                       {"Mostly", CUT_START, 60, 4}};
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  for (size_t i = 0; i < count; i++)
    add_frame(figures, &table, rows, contrasts[i].frame, contrasts[i].culprit);
  if (row->usual.duration_ns)
    add_frame(figures, &table, rows, &row->usual, NULL);
  text_table_print(&table);
}

bool screen_print_summary(Figures *figures, int64_t budget_ns) {
  ScreenRows rows =
      screen_rows(&figures->terminal->arena, figures->graph->view, budget_ns, FRAMES_IN_SUMMARY);
  bool is_late = false;
  for (size_t i = 0; i < rows.count && i < SURFACES_IN_SUMMARY; i++) {
    const ScreenRow *row = &rows.items[i];
    terminal_skip_line(figures->terminal);
    print_figures(figures, &rows, row);
    if (row->over_count)
      print_frames(figures, &rows, row, row->slowest,
                   row->over_count < row->slowest_count ? row->over_count : row->slowest_count);
    is_late |= row->over_count;
  }
  if (rows.count > SURFACES_IN_SUMMARY)
    terminal_say(
        figures->terminal, STYLE_DIM, "--by frame has %s.",
        figures_plural(figures, (int64_t)(rows.count - SURFACES_IN_SUMMARY), "more surface").data);
  return is_late;
}

void screen_print_page(Figures *figures, int64_t budget_ns, size_t top) {
  ScreenRows rows = screen_rows(&figures->terminal->arena, figures->graph->view, budget_ns, top);
  for (const ScreenRow *row = rows.items; row < rows.items + rows.count; row++) {
    if (row > rows.items)
      terminal_skip_line(figures->terminal);
    print_figures(figures, &rows, row);
    terminal_skip_line(figures->terminal);
    print_frames(figures, &rows, row, row->slowest, row->slowest_count);
  }
  if (!rows.count)
    terminal_say(figures->terminal, STYLE_PLAIN, "No whole frame is among what was chosen.");
}

// "usleep < load < update < main"
static Str describe_stack(Arena *arena, const Profile *profile, StackId id) {
  Str text = STR("");
  for (size_t depth = 0; id; depth++, id = profile->stacks.items[id].parent) {
    Str name =
        profile_string(profile, profile->functions.items[profile->stacks.items[id].function].name);
    text = str_format(arena, "%s%s%s", text.data, depth ? " < " : "",
                      depth == MOST_STACK_FRAMES ? "..." : name.data);
    if (depth == MOST_STACK_FRAMES || str_equal(name, STR("main")))
      break;
  }
  return text;
}

// From the user's own function outward.
static StackId find_own_frame(const Profile *profile, const Doing *doing) {
  FunctionId own = profile->locations.items[doing->site.place.location].function;
  for (StackId id = doing->stack; id; id = profile->stacks.items[id].parent)
    if (profile->stacks.items[id].function == own)
      return id;
  return doing->stack;
}

static void print_doings(Figures *figures, const Profile *profile, const Contrast *contrast) {
  static const TextColumn columns[] = {{.title = "Time"},
                                       {.title = "Usual"},
                                       {.title = "More"},
                                       {"Doing", CUT_END, 40, 0},
                                       {"Stack", CUT_END, 20, 1}};
  Arena *arena = &figures->terminal->arena;
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  for (const Doing *doing = contrast->items;
       doing < contrast->items + contrast->count && table.row_count < MOST_DOINGS; doing++) {
    int64_t excess_ns = doing_excess_ns(doing);
    Cell cells[] = {
        time_cell(figures, doing->time_ns, true),
        time_cell(figures, doing->usual_ns, true),
        {.text = str_format(arena, "%s%s", excess_ns > 0 ? "+" : "",
                            figures_time(figures, excess_ns).data),
         .style = doing == contrast->culprit ? STYLE_HOT : STYLE_PLAIN},
        {.text = doing_text(arena, profile, doing)},
        {.text = describe_stack(arena, profile, find_own_frame(profile, doing)),
         .style = STYLE_DIM},
    };
    if (doing->time_ns >= contrast->frame->duration_ns / LEAST_DOING_PART)
      text_table_add(&table, cells);
  }
  if (!table.row_count)
    return;
  terminal_skip_line(figures->terminal);
  text_table_print(&table);
}

void screen_print_frame(Figures *figures, const ScreenFrame *frame) {
  ScreenRows rows = screen_rows(&figures->terminal->arena, figures->graph->view, INT64_MAX, 1);
  for (const ScreenRow *row = rows.items; row < rows.items + rows.count; row++)
    if (row->screen.id == frame->surface && row->slowest_count) {
      print_frames(figures, &rows, row, row->slowest, 1);
      print_doings(figures, rows.profile, row->slowest);
      terminal_skip_line(figures->terminal);
    }
}
