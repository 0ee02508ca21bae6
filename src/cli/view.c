// quern view
#include "cli/commands.h"
#include "cli/machine_code.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "query/names.h"
#include "serve/http.h"

#include <signal.h>
#include <stdio.h>

static int view(Reading *reading, uint16_t port) {
  AUTO_MACHINE_CODE MachineCode machine = {.view = &reading->view,
                                           .executable = reading->executable,
                                           .recorded_s = reading->source_files.recorded_s};
  Host host = {name_of_path(str_from(reading->path)), &reading->source, machine_code_decode,
               &machine, &reading->view};
  Session *session = session_new(reading->profile, &host);
  progress_stop(&reading->progress);
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  sigprocmask(SIG_BLOCK, &endings, NULL);
  Error error;
  HttpServer *server = http_start(session, port, &error);
  if (!server)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  puts(http_address(server));
  fflush(stdout);
  sigwaitinfo(&endings, NULL);
  http_stop(server);
  session_free(session);
  return STATUS_OK;
}

int view_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  int port = 0;
  const GOptionEntry entries[] = {
      {"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port", "N"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "view",
      .operands = "[FILE]",
      .description = "Shows a profile in the browser.\n",
      .examples = "  quern view run.quern\n",
      .most_operands = 1,
      .options = entries,
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  return reading_open(&reading, operands[0]) ? view(&reading, (uint16_t)port) : STATUS_BAD_USE;
}
