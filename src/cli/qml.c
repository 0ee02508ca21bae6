// quern qml
#include "record/qml/qml.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "record/launch.h"
#include "record/qml/sockets.h"

static void announce(void *context) {
  const Recorder *recorder = context;
  recorder_announce(recorder, "recording", recorder->attached);
}

static void advise(void *context) {
  const Recorder *recorder = context;
  cli_note(
      "%s has not started Qt's QML profiler so far; if its QML is running, " QML_DEBUGGING_ADVICE,
      recorder->arguments[0]);
}

static int record(Recorder *recorder, const char *host, const char *port) {
  int status = recorder_prepare(recorder, host);
  if (status)
    return status;
  const QmlOptions options = {.path = recorder->program,
                              .arguments = recorder->arguments,
                              .host = host,
                              .port = port,
                              .duration_ns = recorder->duration_ns,
                              .attached = announce,
                              .is_late = advise,
                              .context = recorder};
  QmlOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = qml_run(&options, &outcome, &error);
  if (!recorder_save(recorder, profile, &error))
    return recorder_fail(outcome.start_failure, &error);
  recorder_summarize(recorder, profile);
  return launch_end_alike(outcome.wait_status);
}

int qml_main(int argc, char **argv) {
  AUTO_RECORDER Recorder recorder = {0};
  const GOptionEntry entries[] = {
      RECORDER_OPTIONS(&recorder),
      {"attach", 0, 0, G_OPTION_ARG_FILENAME, &recorder.attached,
       "Attach to a program's -qmljsdebugger=port:PORT", "HOST:PORT"},
      {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &recorder.duration,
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
  int status;
  if (!options_parse(&usage, argc, argv, &recorder.arguments, &status))
    return status;
  OtherTargets others = {recorder.attached != NULL, "--attach",
                         "no program to run, and no --attach",
                         "choose a program or --attach, not both"};
  g_autofree char *host = NULL, *port = NULL;
  Error error;
  if (!recorder_check_target(&recorder, others, &error) ||
      (recorder.attached && !sockets_parse_address(recorder.attached, &host, &port, &error)))
    return options_fail(&usage, "%s", error.message);
  return record(&recorder, host, port);
}
