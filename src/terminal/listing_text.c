#include "terminal/listing_text.h"

#include "base/decimal.h"
#include "terminal/annotate_text.h"
#include "terminal/loop_text.h"
#include "terminal/misses.h"
#include "terminal/sampled_cells.h"

#include <inttypes.h>

enum {
  SELF,
  SAMPLED,
  MISSES = SAMPLED + SAMPLED_COLUMNS,
  ADDRESS = MISSES + MISS_COLUMNS,
  LOOPS,
  CODE,
  COLUMN_COUNT
};

typedef struct {
  Figures *figures;
  SourceText *source;
  Arena *arena;
  TextTable table;
  Map entries;          // The names of functions, by object and address.
  Frame own, innermost; // As last shown.
  LoopMarks marks;      // For the next remark.
  uint32_t mark_width;
} Printer;

static void add_remark(Printer *printer, Style style, Str text) {
  text_table_add(&printer->table,
                 (Cell[COLUMN_COUNT]){[LOOPS] = loop_marks_cell(printer->figures, printer->marks,
                                                                printer->mark_width),
                                      [CODE] = {.text = text, .style = style}});
}

static bool same_line(Frame a, Frame b) {
  return a.file == b.file && a.line == b.line;
}

static void add_source_line(Printer *printer, Frame frame, bool is_inlined) {
  if (!frame.line)
    return;
  Row place = {.file = profile_string(printer->source->profile, frame.file), .line = frame.line};
  Str text = source_text_trimmed(printer->source, frame.file, frame.line);
  add_remark(printer, is_inlined ? STYLE_DIM : STYLE_BOLD,
             str_format(printer->arena, "%s%s%s%.*s", is_inlined ? "  " : "",
                        figures_place(printer->figures, &place).data, text.size ? "  " : "",
                        STR_ARGS(text)));
}

static void add_source(Printer *printer, const Instruction *instruction) {
  bool is_new_line = !same_line(instruction->own, printer->own);
  bool is_inlined = !same_line(instruction->innermost, instruction->own);
  if (is_new_line || (!is_inlined && !same_line(instruction->innermost, printer->innermost)))
    add_source_line(printer, instruction->own, false);
  if (is_inlined && (is_new_line || !same_line(instruction->innermost, printer->innermost)))
    add_source_line(printer, instruction->innermost, true);
  printer->own = instruction->own;
  printer->innermost = instruction->innermost;
}

static Str describe_jump(Printer *printer, const Instruction *instruction, const ListedJump *jump) {
  const Glyphs *glyphs = printer->figures->terminal->glyphs;
  const char *arrow = jump->to <= instruction->address ? glyphs->up : glyphs->down;
  if (!jump->executed)
    return str_format(printer->arena, "%s %s", arrow,
                      figures_plural(printer->figures, jump->taken, "time").data);
  return str_format(printer->arena, "%s taken %s of %s", arrow,
                    decimal_grouped(jump->taken, 0).text, decimal_grouped(jump->executed, 0).text);
}

// " (12.0 ms on the CPU, 1.20 s off it)"
static Str describe_times(Printer *printer, const int64_t *values) {
  Figures *figures = printer->figures;
  TimeEvents times = figures->graph->times;
  if (!times.exist)
    return STR("");
  Str cpu = figures_time(figures, values[times.cpu]);
  Str off_cpu = figures_time(figures, values[times.off_cpu]);
  if (!values[times.off_cpu])
    return str_format(printer->arena, " (%s on the CPU)", cpu.data);
  if (!values[times.cpu])
    return str_format(printer->arena, " (%s off the CPU)", off_cpu.data);
  return str_format(printer->arena, " (%s on the CPU, %s off it)", cpu.data, off_cpu.data);
}

static void add_call(Printer *printer, const Row *call) {
  Figures *figures = printer->figures;
  int64_t cost = call->inclusive[figures->event];
  add_remark(printer, STYLE_ACCENT,
             str_format(printer->arena, "    %6s %s%s",
                        cost ? figures_percent(figures, cost, call->estimates).data : "",
                        annotate_describe_call(figures, call).data,
                        describe_times(printer, call->inclusive).data));
}

// Whether the instruction's own line has room for all that there is to say of its jumps.
static bool has_direct_jump(const Instruction *instruction) {
  return instruction->jump_count == 1 && instruction->jumps->to == instruction->code.branch_target;
}

// A call that ran is named by the line below it, with the real target rather than a stub.
static Str describe_target(Printer *printer, const Instruction *instruction) {
  const Profile *profile = printer->figures->graph->profile;
  if (has_direct_jump(instruction))
    return describe_jump(printer, instruction, instruction->jumps);
  if (instruction->jump_count || instruction->calls.count)
    return STR("");
  if (instruction->is_conditional_jump && profile->flags & PROFILE_HAS_JUMPS)
    return STR("never taken");
  MapKey entry = {profile->functions.items[instruction->function].object,
                  instruction->code.branch_target};
  StringId name = map_get(&printer->entries, entry);
  return name == MAP_ABSENT
             ? STR("")
             : str_format(printer->arena, "<%s>", profile_string(profile, name).data);
}

static Str describe_code(Printer *printer, const Instruction *instruction) {
  Str text = instruction->code.text.size ? instruction->code.text : STR("?");
  Str target = describe_target(printer, instruction);
  return str_format(printer->arena, "    %.*s%s%s", STR_ARGS(text), target.size ? "  " : "",
                    target.data);
}

static void add_instruction(Printer *printer, const Instruction *instruction, LoopMarks marks) {
  Figures *figures = printer->figures;
  if (marks.loop)
    add_remark(printer, STYLE_ACCENT, loop_describe(figures, marks.loop));
  if (instruction->ran)
    add_source(printer, instruction);
  Cell cells[COLUMN_COUNT] = {
      [SELF] = annotate_cost(figures, instruction->self, instruction->estimates & ESTIMATE_SELF),
      [ADDRESS] = {.text =
                       str_format(printer->arena, "%s%" PRIx64,
                                  instruction->is_jump_target ? "> " : "", instruction->address),
                   .style = instruction->is_jump_target ? STYLE_ACCENT : STYLE_DIM},
      [LOOPS] = loop_marks_cell(figures, marks, printer->mark_width),
      [CODE] = {.text = describe_code(printer, instruction),
                .style = instruction->ran ? STYLE_PLAIN : STYLE_DIM},
  };
  misses_fill_cells(figures, instruction->self, &cells[MISSES]);
  sampled_fill_cells(figures, instruction->self, WITH_ERROR | WITH_TIMES, &cells[SAMPLED]);
  text_table_add(&printer->table, cells);
  printer->marks = loop_marks_continued(marks);
  for (size_t i = 0; i < instruction->jump_count && !has_direct_jump(instruction); i++) {
    const ListedJump *jump = &instruction->jumps[i];
    add_remark(printer, STYLE_ACCENT,
               str_format(printer->arena, "           %s to 0x%" PRIx64,
                          describe_jump(printer, instruction, jump).data, jump->to));
  }
  for (size_t i = 0; i < instruction->calls.count; i++)
    add_call(printer, &instruction->calls.items[i]);
}

static void print_function(Printer *printer, const Instruction *instructions,
                           const LoopMarks *marks, size_t count) {
  Terminal *terminal = printer->figures->terminal;
  Row function = row_of_function(printer->figures->graph, instructions->function);
  fputc('\n', terminal->stream);
  terminal_say(terminal, STYLE_BOLD, "%.*s%s%.*s", STR_ARGS(function.name),
               function.object.size ? " in " : "", STR_ARGS(function.object));
  printer->own = printer->innermost = (Frame){0};
  for (size_t i = 0; i < count; i++) {
    const Instruction *previous = i ? &instructions[i - 1] : NULL;
    if (previous && previous->code.size &&
        previous->address + previous->code.size < instructions[i].address)
      add_remark(printer, STYLE_DIM,
                 str_format(printer->arena, "    %s", terminal->glyphs->ellipsis));
    add_instruction(printer, &instructions[i], marks[i]);
  }
  text_table_print(&printer->table);
}

void listing_print(Figures *figures, Listing listing, const LoopMarks *marks, uint32_t mark_width,
                   SourceText *source) {
  TextColumn columns[COLUMN_COUNT] = {
      [SELF] = {"Self", .brief_rank = 1},
      [ADDRESS] = {.title = "Address"},
      [CODE] = {"Code", CUT_END, 40, 0},
  };
  misses_fill_columns(&columns[MISSES]);
  sampled_fill_columns(figures, &columns[SAMPLED]);
  Printer printer = {
      .figures = figures,
      .source = source,
      .mark_width = mark_width,
      .arena = &figures->terminal->arena,
      .table = {.terminal = figures->terminal, .columns = columns, .column_count = COLUMN_COUNT},
  };
  VEC_EACH (function, &figures->graph->profile->functions)
    if (function->address)
      *map_slot(&printer.entries, (MapKey){function->object, function->address}) = function->name;
  for (size_t start = 0, end = 0; start < listing.count; start = end) {
    while (end < listing.count && listing.items[end].function == listing.items[start].function)
      end++;
    print_function(&printer, listing.items + start, marks + start, end - start);
  }
  map_free(&printer.entries);
}
