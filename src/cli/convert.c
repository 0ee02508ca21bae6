// quern convert
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/instruction_classes.h"
#include "cli/machine_code.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "formats/formats.h"
#include "formats/output.h"
#include "model/schema.h"
#include "query/names.h"
#include "serve/html.h"
#include "symbols/source_paths.h"

#include <string.h>

// A page needs more than the profile, so it is not in the table of formats.
static const char HTML[] = "html";

typedef struct {
  char *format_name, *output, *base;
  char **allowed;
  gboolean has_no_source;
  const Format *format; // Null for HTML.
} Options;

static void options_free(Options *options) {
  g_free(options->format_name);
  g_free(options->output);
  g_free(options->base);
  g_strfreev(options->allowed);
}

static void move_to_front(void *items, size_t index, size_t item_size) {
  unsigned char moved[sizeof(Event)];
  memcpy(moved, (char *)items + index * item_size, item_size);
  memmove((char *)items + item_size, items, index * item_size);
  memcpy(items, moved, item_size);
}

// Tools sort by a file's first event. Nothing looks at the profile after this.
// `first` is where the events begin: each side of a comparison has its own.
static void put_event_first(Profile *profile, size_t first, EventId event) {
  move_to_front(profile->events.items + first, event, sizeof(Event));
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    const Values *values = table_values(table, profile);
    for (size_t start = first; values && start < values->count; start += profile->events.count)
      move_to_front(values->items + start, event, sizeof(int64_t));
  }
}

// Makes the file self-contained, as far as the source can be found and may be passed on.
static void embed_sources(Reading *reading) {
  Profile *profile = reading->profile;
  bool *is_wanted = arena_new(&reading->arena, profile->strings.by_id.count, sizeof *is_wanted);
  VEC_EACH (location, &profile->locations)
    is_wanted[location->file] = true;
  VEC_EACH (function, &profile->functions)
    is_wanted[function->file] = true;
  VEC_EACH (call, &profile->inlines)
    is_wanted[call->file] = is_wanted[call->call_file] = true;
  VEC_EACH (source, &profile->sources)
    is_wanted[source->file] = false;
  for (StringId file = 1; file < profile->strings.by_id.count; file++) {
    Str text = is_wanted[file]
                   ? source_files_find(&reading->source_files, profile_string(profile, file))
                   : STR("");
    if (text.size)
      VEC_PUSH(&profile->sources, (Source){.text = text, .file = file});
  }
  reading->view.profile.sources = profile->sources;
}

// The view only borrows the profile's tables, which move as they grow.
static void renew_warnings(Reading *reading) {
  reading->view.profile.strings = reading->profile->strings;
  reading->view.profile.warnings = reading->profile->warnings;
}

static void note_apportioning(Reading *reading) {
  profile_warn(reading->profile,
               "some costs are estimates: hidden code that calls back was shared among "
               "its callers in proportion");
  renew_warnings(reading);
}

static bool write_page(Reading *reading, const char *path, Error *error) {
  Output *output = html_can_hold(&reading->view.profile, error) ? output_open(path, error) : NULL;
  if (!output)
    return false;
  instruction_classes_complete(reading, &reading->view.profile);
  AUTO_MACHINE_CODE MachineCode machine = machine_code_of(reading);
  machine.wants_only_files = true;
  AUTO_VEC Pack code = {0};
  pack_code(&code, &reading->view.profile, machine_code_decode, &machine);
  VEC_EACH (warning, &reading->view.warnings)
    profile_warn(reading->profile, "%.*s", STR_ARGS(*warning));
  renew_warnings(reading);
  html_write(&reading->view.profile, name_of_path(str_from(reading->path)), reading->base, &code,
             output_stream(output));
  return output_commit(output, error);
}

// The first `count` sources came with the profile.
static void print_held_sources(const Profile *profile, size_t count) {
  size_t system_count = 0;
  for (size_t i = 0; i < count; i++) {
    const char *path = profile_string(profile, profile->sources.items[i].file).data;
    if (path_is_system(path))
      system_count++;
    else
      cli_note("embedded the source %s, from the profile", path);
  }
  if (system_count)
    cli_note("embedded %zu of the system's source files, from the profile", system_count);
}

static void print_losses(Arena *arena, const Profile *profile, const Format *format) {
  Contents held = format->holds & ~(format->cannot_hold ? format->cannot_hold(profile) : 0);
  AUTO_VEC Losses losses = losses_describe(arena, profile, held, format->title);
  VEC_EACH (loss, &losses)
    cli_note("%s", loss->data);
  Str remark = format->remark ? format->remark(arena, profile) : STR("");
  if (remark.size)
    cli_note("%s", remark.data);
}

static void warn_of_estimate(Reading *reading) {
  reading_warn_of_no_stacks(reading);
  AUTO_ARENA Arena arena = {0};
  AUTO_GRAPH Graph graph = graph_new(&reading->view);
  reading_warn_of_folding(reading, flow_new(&arena, &graph));
}

static int convert(Reading *reading, const Options *options) {
  AUTO_SHARING Sharing sharing = sharing_new(reading->source_files.folders, options->allowed);
  reading->source_files.sharing = &sharing;
  g_assert(options->output);
  Profile *profile = &reading->view.profile;
  if (options->has_no_source)
    profile->sources.count = 0;
  size_t held_count = profile->sources.count;
  if (!options->has_no_source &&
      (!options->format || reading->source_files.folders || options->allowed))
    embed_sources(reading);
  if (reading->view.apportioned_locations)
    note_apportioning(reading);
  if (reading->view.range_text.size) {
    profile_warn(reading->profile, "%s", reading->view.range_text.data);
    renew_warnings(reading);
  }
  if (options->format && options->format->holds_paths && !profile_has_stacks(profile))
    warn_of_estimate(reading);
  for (size_t side = 0; reading->event && side < (reading->base ? SIDE_COUNT : 1); side++)
    put_event_first(profile, side * profile->events.count / SIDE_COUNT, reading->event);
  if (!strcmp(options->output, "-"))
    progress_stop(&reading->progress);
  progress_change(reading->progress,
                  str_format(&reading->arena, "Writing %s", options->output).data);
  Error error;
  bool is_written = options->format
                        ? formats_write(options->format, profile, options->output, &error)
                        : write_page(reading, options->output, &error);
  progress_stop(&reading->progress);
  reading->source_files.sharing = NULL;
  if (!is_written)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  if (options->format)
    print_losses(&reading->arena, profile, options->format);
  else
    print_held_sources(profile, held_count);
  sharing_print(&sharing);
  if (!options->format && profile->sources.count)
    cli_note("whoever gets the page can read that source; --no-source leaves it out");
  reading_print_warnings(reading);
  return STATUS_OK;
}

static char *list_writers(void) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < FORMAT_COUNT; i++)
    if (FORMATS[i].write)
      g_string_append_printf(list, "%s ", FORMATS[i].name);
  return g_string_free(g_string_append(list, HTML), false);
}

// Prints any error.
static bool check_options(const Usage *usage, Options *options) {
  if (!options->format_name)
    return !options_fail(usage, "convert needs a format, given with --to");
  Error error;
  if (strcmp(options->format_name, HTML)) {
    options->format = formats_find_writer(options->format_name, &error);
    if (!options->format)
      return !cli_fail(STATUS_BAD_USE, "%s, %s", error.message, HTML);
  }
  if (options->base && options->format)
    return !options_fail(usage, "only html can hold a comparison; for text there is 'quern diff'");
  if (!options->output)
    return !options_fail(usage, "convert needs a file to write, given with -o");
  for (char **path = options->allowed; path && *path; path++)
    if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      return !cli_fail(STATUS_BAD_USE, "--allow %s: no such file; for a folder use --source-dir",
                       *path);
  return true;
}

int convert_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  __attribute__((cleanup(options_free))) Options options = {0};
  g_autofree char *writers = list_writers();
  g_auto(GStrv) names = g_strsplit(writers, " ", 0);
  g_autofree char *description = g_strdup_printf(
      "Writes a profile in another format, and says what that format had to drop. One\n"
      "that holds a single event gets --event's. An existing file is replaced only once\n"
      "the new one is whole.\n"
      "\n"
      "Formats: %s\n"
      "\n"
      "HTML is the viewer as one file, with source and machine code.\n"
      "What the profile lacks of those is taken only from this folder, from\n"
      "--source-dir, and from the system's headers and programs.\n",
      writers);
  const GOptionEntry entries[] = {
      {"to", 0, 0, G_OPTION_ARG_FILENAME, &options.format_name, "One of the formats above",
       "FORMAT"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
       "Where to write it; - is standard output", "FILE"},
      {"base", 0, 0, G_OPTION_ARG_FILENAME, &options.base,
       "In html, show what changed since this profile", "FILE"},
      {"no-source", 0, 0, G_OPTION_ARG_NONE, &options.has_no_source, "Leave all source code out",
       NULL},
      {"allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.allowed,
       "Embed this file too, if the profile names it", "FILE"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "convert",
      .operands = "[FILE...] --to FORMAT -o FILE",
      .description = description,
      .examples =
          "  quern convert run.quern --to html -o run.html               To send to others\n"
          "  quern convert run.quern --to callgrind -o callgrind.out.1   For KCachegrind\n"
          "  quern convert run.quern --to pprof -o run.pb.gz             For go tool pprof\n"
          "  quern convert run.quern --to folded -o run.folded           For speedscope\n"
          "  quern convert perf.data --to svg -o flames.svg              A flame graph\n"
          "  quern convert run.quern --to dot -o - | dot -Tpdf >run.pdf  A call graph\n"
          "  quern convert callgrind.out.1 --source-dir . --to quern -o run.quern\n",
      .options = entries,
      .values = (OptionValues[]){{"to", (const char *const *)names, g_strv_length(names)}, {0}},
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  if (!check_options(&usage, &options) || !comparing_join(&reading, options.base, operands))
    return STATUS_BAD_USE;
  return convert(&reading, &options);
}
