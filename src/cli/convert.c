// quern convert
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "formats/formats.h"

#include <string.h>

static void move_to_front(void *items, size_t index, size_t item_size) {
  unsigned char moved[sizeof(Event)];
  memcpy(moved, (char *)items + index * item_size, item_size);
  memmove((char *)items + item_size, items, index * item_size);
  memcpy(items, moved, item_size);
}

// Tools sort by a file's first event. Nothing looks at the profile after this.
static void put_event_first(Profile *profile, EventId event) {
  move_to_front(profile->events.items, event, sizeof(Event));
  for (size_t row = 0; row < profile->costs.count; row++)
    move_to_front(profile_cost_values(profile, row), event, sizeof(int64_t));
  for (size_t row = 0; row < profile->calls.count; row++)
    move_to_front(profile_call_values(profile, row), event, sizeof(int64_t));
}

// Makes the file self-contained, as far as the user says where the source is.
static void embed_sources(Reading *reading) {
  Profile *profile = reading->profile;
  bool *is_wanted = arena_new(&reading->arena, profile->strings.by_id.count, sizeof *is_wanted);
  VEC_EACH (location, &profile->locations)
    is_wanted[location->file] = true;
  VEC_EACH (call, &profile->inlines)
    is_wanted[call->call_file] = true;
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

static void note_apportioning(Reading *reading) {
  Profile *profile = reading->profile;
  profile_warn(profile, "some costs are estimates: hidden code that calls back was shared among "
                        "its callers in proportion");
  reading->view.profile.strings = profile->strings;
  reading->view.profile.warnings = profile->warnings;
}

static int convert(Reading *reading, const Format *format, const char *output) {
  if (reading->source_files.folders)
    embed_sources(reading);
  if (reading->view.apportioned_locations)
    note_apportioning(reading);
  if (reading->event)
    put_event_first(&reading->view.profile, reading->event);
  if (!strcmp(output, "-"))
    progress_stop(&reading->progress);
  progress_change(reading->progress, str_format(&reading->arena, "Writing %s", output).data);
  Error error;
  bool is_written = formats_write(format, &reading->view.profile, output, &error);
  progress_stop(&reading->progress);
  if (!is_written)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  reading_print_warnings(reading);
  return STATUS_OK;
}

static char *list_writers(void) {
  GString *list = g_string_new("The format to write:");
  const char *joint = " ";
  for (size_t i = 0; i < FORMAT_COUNT; i++)
    if (FORMATS[i].write) {
      g_string_append_printf(list, "%s%s", joint, FORMATS[i].name);
      joint = ", ";
    }
  return g_string_free(list, false);
}

int convert_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  g_autofree char *format_name = NULL;
  g_autofree char *output = NULL;
  g_autofree char *writers = list_writers();
  const GOptionEntry entries[] = {
      {"to", 0, 0, G_OPTION_ARG_FILENAME, &format_name, writers, "FORMAT"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where to write it; - is standard output",
       "FILE"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "convert",
      .operands = "[FILE] --to FORMAT -o FILE",
      .description =
          "Writes a profile in another format. An existing file is replaced only once the\n"
          "new one is whole.\n",
      .examples = "  quern convert run.quern --to callgrind -o callgrind.out.1   For KCachegrind\n"
                  "  quern convert callgrind.out.1 --source-dir . --to quern -o run.quern\n",
      .most_operands = 1,
      .options = entries,
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  if (!format_name)
    return options_fail(&usage, "convert needs a format, given with --to");
  Error error;
  const Format *format = formats_find_writer(format_name, &error);
  if (!format)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  if (!output)
    return options_fail(&usage, "convert needs a file to write, given with -o");
  return reading_open(&reading, operands[0]) ? convert(&reading, format, output) : STATUS_BAD_USE;
}
