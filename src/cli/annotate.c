// quern annotate
#include "analysis/whole_stacks.h"
#include "cli/commands.h"
#include "cli/instruction_classes.h"
#include "cli/machine_code.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "query/answer_json.h"
#include "terminal/annotate_text.h"
#include "terminal/listing_text.h"
#include "terminal/loop_text.h"
#include "terminal/report_text.h"

#include <string.h>

// Loops below this part of the annotated cost are left out of the outline.
enum { INLINED_LINES_SHOWN = 8, SLIGHT_LOOP_PART = 200 };

typedef struct {
  gboolean wants_code, wants_json, wants_all;
  size_t top;
} Options;

typedef struct {
  const Graph *graph;
  RowList subjects;
  Annotation annotation;
  Listing listing;
  RowList loops;
  const LoopMarks *marks; // Beside `listing`.
} Answer;

static bool has_lines(Annotation annotation) {
  for (size_t i = 0; i < annotation.count; i++)
    if (annotation.lines[i].row.line)
      return true;
  return false;
}

static void explain_missing_lines(Reading *reading, const Scope *scope) {
  const Profile *profile = reading->profile;
  // The advice suits neither a trace's span, which has no object, nor a Windows module.
  bool is_compiled = !whole_stacks_exist(profile);
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    const Object *object = &profile->objects.items[profile->functions.items[id].object];
    is_compiled |= scope->functions[id] && profile_string(profile, object->path).data[0] == '/';
    if (scope->functions[id] && object->debug_advice) {
      view_warn(&reading->view, "this function has no source lines, as %s has no debug data; %s",
                profile_string(profile, object->path).data,
                profile_string(profile, object->debug_advice).data);
      return;
    }
  }
  view_warn(&reading->view, "%s",
            whole_stacks_lack_lines(profile) ? "the profile holds no source lines"
            : is_compiled ? "this function has no source lines; build it with -g and record again"
                          : "the profile holds no source lines for this function");
}

static void print_json(Reading *reading, const Options *options, const Answer *answer) {
  Json json = {.stream = stdout};
  json_begin_object(&json);
  answer_events(&json, answer->graph);
  answer_lines(&json, answer->graph, answer->annotation, reading->event, options->top);
  if (options->wants_code)
    answer_instructions(&json, answer->graph, answer->listing, answer->loops, answer->marks,
                        reading->event, options->top);
  answer_rows(&json, answer->graph, BY_LOOP, answer->loops);
  answer_warnings(&json, answer->graph);
  json_end_object(&json);
}

static void print_text(Reading *reading, const Options *options, const Answer *answer) {
  AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
  Figures figures = {.terminal = &terminal, .graph = answer->graph, .event = reading->event};
  size_t top = options->top == SIZE_MAX && !options->wants_all ? INLINED_LINES_SHOWN : options->top;
  report_print_heading(&figures, reading->path);
  report_print_rows(&figures, BY_FUNCTION, answer->subjects, NULL);
  int64_t least = 0;
  for (size_t i = 0; i < answer->subjects.count && !options->wants_all; i++)
    least += answer->subjects.items[i].inclusive[reading->event] / SLIGHT_LOOP_PART;
  loop_print_outline(&figures, answer->loops, &reading->source, least);
  if (answer->listing.count)
    listing_print(&figures, answer->listing, answer->marks, loop_marks_width(answer->loops),
                  &reading->source);
  else
    annotate_print_source(&figures, answer->annotation, answer->loops, &reading->source, top);
  figures_print_legend(&figures);
  reading_print_warnings(reading);
}

static int annotate(Reading *reading, const Options *options, const char *name) {
  Arena *arena = &reading->arena;
  instruction_classes_complete(reading, &reading->view.profile);
  AUTO_GRAPH Graph graph = graph_new(&reading->view);
  Scope scope;
  Error error;
  if (!scope_find(arena, &graph, str_from(name), &scope, &error))
    return reading_fail(reading, &error);

  Paging by_cost = {.event = reading->event, .sort = SORT_INCLUSIVE, .top = SIZE_MAX};
  LoopFinder *finder = loop_finder_new(arena, &graph);
  Answer answer = {
      .graph = &graph,
      .subjects = rows_page(arena, &graph, scope_rows(arena, &scope), &by_cost).rows,
      .annotation = annotation_new(arena, &scope, &reading->source, reading->event),
      .loops = loop_rows_of_scope(arena, finder, &scope),
  };
  if (answer.loops.count)
    loop_rows_warn(&reading->view);
  bool lacks_lines = !has_lines(answer.annotation);
  if (lacks_lines)
    explain_missing_lines(reading, &scope);

  // Where there is no source, machine code is the next best thing.
  AUTO_MACHINE_CODE MachineCode machine = machine_code_of(reading);
  if (options->wants_code || (lacks_lines && !options->wants_json))
    answer.listing = listing_new(arena, &scope, machine_code_decode, &machine);
  answer.marks = loop_marks_of_listing(arena, finder, answer.loops, answer.listing);
  if (options->wants_code && !answer.listing.count)
    view_warn(&reading->view, "no machine code: the profile has no addresses%s",
              whole_stacks_exist(reading->profile)
                  ? ""
                  : " (Callgrind records them with --dump-instr=yes)");

  progress_stop(&reading->progress);
  if (options->wants_json)
    print_json(reading, options, &answer);
  else
    print_text(reading, options, &answer);
  return STATUS_OK;
}

// A function may well share its name with a program in this folder, but not one with a dot in it.
static bool is_file_name(const char *operand) {
  return g_str_has_suffix(operand, ".quern") ||
         (strchr(operand, '.') && g_file_test(operand, G_FILE_TEST_IS_REGULAR));
}

int annotate_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  Options options = {0};
  g_autofree char *top = NULL;
  const GOptionEntry entries[] = {
      {"asm", 0, 0, G_OPTION_ARG_NONE, &options.wants_code,
       "Interleave machine code, with jump counts", NULL},
      {"top", 'n', 0, G_OPTION_ARG_FILENAME, &top,
       "List N inlined lines (8 by default); in JSON, N lines", "N"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &options.wants_all, "List every loop and inlined line",
       NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print JSON, with every event", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "annotate",
      .operands = "[FILE...] FUNCTION",
      .description =
          "Shows a function's loops, and its source with costs. A line's inclusive cost\n"
          "holds what it calls and what was inlined into it. FUNCTION may itself have been\n"
          "inlined; it may lack its class or template arguments, hold * and ?, or follow\n"
          "a file's name and a colon. FILE is by default the newest .quern file here.\n",
      .examples = "  quern annotate Index::add\n"
                  "  quern annotate run.quern parse.c:next_token --asm\n",
      .options = entries,
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  size_t count = g_strv_length(operands);
  if (!count || (count == 1 && is_file_name(operands[0])))
    return options_fail(&usage, "annotate needs the name of a function");
  if (!reading_parse_top(options.wants_all ? NULL : top, &options.top) ||
      !reading_open(&reading, operands, count - 1))
    return STATUS_BAD_USE;
  return annotate(&reading, &options, operands[count - 1]);
}
