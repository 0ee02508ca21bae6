// quern sample
#include "record/sample/sample.h"
#include "base/radix.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "record/launch.h"
#include "record/sample/event_names.h"

typedef struct {
  char *frequency, *route;
  char **events;
  gboolean wants_system, forbids_preloading, wants_gpu, wants_energy;
  gboolean wants_frames, wants_wakeups;

  GStrv event_names;
  SampleOptions options;
} Command;

static void command_free(Command *command) {
  g_free(command->frequency);
  g_free(command->route);
  g_strfreev(command->events);
  g_strfreev(command->event_names);
  VEC_FREE(&command->options.settings.events);
}

static bool choose_events(Command *command, Error *error) {
  g_autofree char *list = command->events ? g_strjoinv(",", command->events) : NULL;
  if (!list)
    return true;
  command->event_names = g_strsplit(*list ? list : ",", ",", -1);
  if (g_strv_length(command->event_names) > MOST_SAMPLED_EVENTS)
    return error_set(error, "-e takes at most %d events", MOST_SAMPLED_EVENTS);
  for (char **name = command->event_names; *name; name++) {
    SampledEvent event;
    if (g_strv_contains((const char *const *)name + 1, *name))
      return error_set(error, "-e names %s twice", *name);
    if (!event_names_parse(*name, &event, error))
      return false;
    VEC_PUSH(&command->options.settings.events, event);
  }
  return true;
}

static bool choose_target(Recorder *recorder, Command *command, Error *error) {
  SampleSettings *settings = &command->options.settings;
  OtherTargets others = {(recorder->attached != NULL) + command->wants_system, "-p and -a",
                         "no program to run, and neither -p nor -a",
                         "choose one of a program, -p and -a; --duration limits those two"};
  settings->target = recorder->attached      ? TARGET_PROCESS
                     : command->wants_system ? TARGET_SYSTEM
                                             : TARGET_PROGRAM;
  return recorder_check_target(recorder, others, error) &&
         recorder_read_process(recorder, &settings->process, error);
}

static bool choose_settings(Recorder *recorder, Command *command, Error *error) {
  SampleSettings *settings = &command->options.settings;
  guint64 frequency = USUAL_FREQUENCY_HZ;
  if (command->frequency && !g_ascii_string_to_unsigned(command->frequency, DECIMAL, 1,
                                                        HIGHEST_FREQUENCY_HZ, &frequency, NULL))
    return error_set(error, "-F takes a number of samples a second from 1 to %d, not '%s'",
                     HIGHEST_FREQUENCY_HZ, command->frequency);
  settings->frequency_hz = (uint32_t)frequency;
  settings->may_preload = !command->forbids_preloading;
  settings->wants_frames = command->wants_frames;
  settings->wants_wakeups = command->wants_wakeups || command->wants_energy;
  if (command->wants_frames && (recorder->attached || command->wants_system ||
                                command->forbids_preloading || settings->route == ROUTE_PTRACE))
    return error_set(error,
                     "--frames loads a library into the program as it starts, so it goes with "
                     "none of -p, -a, --no-preload and --route ptrace");
  if (settings->route > ROUTE_PERF && (command->events || command->wants_system))
    return error_set(error, "-e and -a need perf events, not --route %s", command->route);
  return choose_target(recorder, command, error) && choose_events(command, error);
}

static void announce(void *context) {
  const Recorder *recorder = context;
  recorder_announce(recorder, recorder->attached ? "sampling process" : "sampling",
                    recorder->attached ?: "the whole system");
}

static int record(Recorder *recorder, Command *command) {
  SampleOptions *options = &command->options;
  int status = recorder_prepare(recorder, recorder->attached ? "process" : "system");
  if (status)
    return status;
  if (options->settings.route == ROUTE_PTRACE && recorder->is_quiet)
    cli_note("warning: " PTRACE_WARNING);
  options->sensors = sensor_watch_new(command->wants_gpu, command->wants_energy);
  for (size_t i = 0; recorder->is_quiet && sensor_watch_warning(options->sensors, i); i++)
    cli_note("warning: %s", sensor_watch_warning(options->sensors, i));
  options->path = recorder->program;
  options->duration_ns = recorder->duration_ns;
  options->began = announce;
  options->ended = recorder_show_progress;
  options->context = recorder;
  SampleOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = sample_run(options, &outcome, &error);
  sensor_watch_finish(options->sensors, profile);
  if (!recorder_save(recorder, profile, &error))
    return recorder_fail(outcome.start_failure, &error);
  recorder_summarize(recorder, profile);
  return launch_end_alike(outcome.wait_status);
}

int sample_main(int argc, char **argv) {
  static const char *const ROUTE_NAMES[ROUTE_COUNT] = {"auto", "perf", "timer", "ptrace"};
  AUTO_RECORDER Recorder recorder = {0};
  __attribute__((cleanup(command_free))) Command command = {0};
  const GOptionEntry entries[] = {
      RECORDER_OPTIONS(&recorder),
      {"frequency", 'F', 0, G_OPTION_ARG_FILENAME, &command.frequency,
       "Samples in each second of CPU time (default: 999)", "HZ"},
      {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &command.events,
       "Also sample these, as in cycles,instructions", "EVENT"},
      {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &recorder.attached,
       "Attach to a running process and its descendants", "PID"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &command.wants_system, "Sample the whole system", NULL},
      {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &recorder.duration,
       "With -p or -a, stop after this long, not at Ctrl-C", "SECONDS"},
      {"frames", 0, 0, G_OPTION_ARG_NONE, &command.wants_frames,
       "Also time each frame of OpenGL, Vulkan or quern.h", NULL},
      {"gpu", 0, 0, G_OPTION_ARG_NONE, &command.wants_gpu,
       "Also record the GPUs' load, memory, clocks and power", NULL},
      {"energy", 0, 0, G_OPTION_ARG_NONE, &command.wants_energy,
       "Also record the whole machine's power, and wake-ups", NULL},
      {"wakeups", 0, 0, G_OPTION_ARG_NONE, &command.wants_wakeups,
       "Also count how often each stack is woken", NULL},
      {"route", 0, 0, G_OPTION_ARG_FILENAME, &command.route,
       "auto, perf, timer, or ptrace, which needs neither perf events nor preloading but can cut "
       "reads and writes short",
       "WAY"},
      {"no-preload", 0, 0, G_OPTION_ARG_NONE, &command.forbids_preloading,
       "Load no library of quern's into the program", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "sample",
      .operands = "(-p PID | -a | [--] PROGRAM [ARGUMENT...])",
      .description =
          "Shows where real time goes, on the CPU and off it, with whole stacks, in all\n"
          "threads and children. It needs no rebuild, no frame pointers and no root.\n"
          "'quern doctor' says what this machine allows.\n",
      .examples = "  quern sample -- ./program input.txt\n"
                  "  quern sample -p 1234 --duration 10\n"
                  "  quern sample --frames --gpu -- ./game\n"
                  "  quern sample -e cycles,instructions -- ./program\n",
      .options = entries,
      .values = (OptionValues[]){{"route", ROUTE_NAMES, ROUTE_COUNT}, {0}},
      .runs_program = true,
  };
  int status;
  size_t route;
  if (!options_parse(&usage, argc, argv, &recorder.arguments, &status))
    return status;
  if (!options_choose("--route", command.route, ROUTE_NAMES, ROUTE_COUNT, &route))
    return STATUS_BAD_USE;
  command.options =
      (SampleOptions){.settings.route = (Route)route, .arguments = recorder.arguments};
  Error error;
  if (!choose_settings(&recorder, &command, &error))
    return options_fail(&usage, "%s", error.message);
  return record(&recorder, &command);
}
