// quern qml
#include "record/qml/qml.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "record/launch.h"
#include "record/qml/sockets.h"
#include "terminal/summary.h"

typedef struct {
  char *output_path, *address, *duration, *host, *port;
  gboolean is_quiet;
  QmlOptions options;
} Command;

static void command_free(Command *command) {
  g_free(command->output_path);
  g_free(command->address);
  g_free(command->duration);
  g_free(command->host);
  g_free(command->port);
}

static bool choose_target(Command *command, Error *error) {
  bool has_program = command->options.arguments[0];
  if (has_program == (command->address != NULL))
    return error_set(error, has_program ? "choose a program or --attach, not both"
                                        : "no program to run, and no --attach");
  if (has_program && command->duration)
    return error_set(error, "--duration is for --attach; to limit a program, run it with timeout");
  return recorder_check_output(command->output_path, error) &&
         recorder_read_duration(command->duration, &command->options.duration_ns, error) &&
         (has_program ||
          sockets_parse_address(command->address, &command->host, &command->port, error));
}

static void announce(void *context) {
  const Command *command = context;
  if (!command->is_quiet)
    cli_note("recording %s%s", command->address, command->duration ? "" : "; press Ctrl-C to stop");
}

static void advise(void *context) {
  const Command *command = context;
  cli_note(
      "%s has not started Qt's QML profiler so far; if its QML is running, " QML_DEBUGGING_ADVICE,
      command->options.arguments[0]);
}

static int record(Command *command) {
  QmlOptions *options = &command->options;
  g_autofree char *program = NULL;
  Output *output;
  int status = recorder_prepare(options->arguments[0], command->output_path, &program, &output);
  if (status)
    return status;
  *options = (QmlOptions){program,
                          options->arguments,
                          command->host,
                          command->port,
                          options->duration_ns,
                          announce,
                          advise,
                          command};
  QmlOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = qml_run(options, &outcome, &error);
  if (!recorder_save(profile, output, &(Progress *){NULL}, &error))
    return recorder_fail(outcome.start_failure, &error);
  if (!command->is_quiet)
    summary_print(profile, command->output_path, stderr);
  return launch_end_alike(outcome.wait_status);
}

int qml_main(int argc, char **argv) {
  __attribute__((cleanup(command_free))) Command command = {0};
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &command.output_path,
       "Where to save the profile (default: a new file here)", "FILE"},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &command.is_quiet, "Print no summary", NULL},
      {"attach", 0, 0, G_OPTION_ARG_FILENAME, &command.address,
       "Attach to a program's -qmljsdebugger=port:PORT", "HOST:PORT"},
      {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &command.duration,
       "With --attach, stop after this long, not at Ctrl-C", "SECONDS"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "qml",
      .operands = "(--attach HOST:PORT | [--] PROGRAM [ARGUMENT...])",
      .description =
          "Times every JavaScript function, binding and signal handler of a Qt 5 or Qt 6\n"
          "program, with its frames, pixmaps and JavaScript memory. The program must be\n"
          "built with -DQT_QML_DEBUG.\n",
      .examples = "  quern qml -- ./app\n"
                  "  quern qml --attach board.local:3768 --duration 10\n",
      .options = entries,
      .runs_program = true,
  };
  g_auto(GStrv) arguments = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &arguments, &status))
    return status;
  command.options.arguments = arguments;
  Error error;
  if (!choose_target(&command, &error))
    return options_fail(&usage, "%s", error.message);
  recorder_name_output(&command.output_path, arguments[0] ?: command.host, &command.is_quiet);
  return record(&command);
}
