// quern view
#include "base/radix.h"
#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/instruction_classes.h"
#include "cli/machine_code.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "query/names.h"
#include "serve/http.h"

#include <signal.h>
#include <stdio.h>

static void add_parameter(GString *fragment, const char *name, const char *value) {
  g_string_append_printf(fragment, "%c%s=", fragment->len ? '&' : '#', name);
  g_string_append_uri_escaped(fragment, value, ",", false);
}

// Lists the threads that are left in the view, as "0,4-7".
static char *list_threads(View *view) {
  const Profile *profile = &view->profile;
  bool *is_left = arena_new(&view->arena, profile->threads.count + 1, sizeof *is_left);
  VEC_EACH (cost, &profile->costs)
    is_left[cost->thread] = true;
  VEC_EACH (call, &profile->calls)
    is_left[call->thread] = true;
  GString *list = g_string_new("");
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    if (is_left[id] && (!id || !is_left[id - 1]))
      g_string_append_printf(list, "%s%u", list->len ? "," : "", id);
    else if (is_left[id] && !is_left[id + 1])
      g_string_append_printf(list, "-%u", id);
  }
  return g_string_free(list, false);
}

// Hiding is left to the page, where it can be undone.
static void defer_hiding(Reading *reading, GString *fragment) {
  g_auto(GStrv) patterns = g_steal_pointer(&reading->choice.hidden);
  for (char **pattern = patterns; pattern && *pattern; pattern++)
    add_parameter(fragment, "hide", *pattern);
  if (reading->hides_system)
    add_parameter(fragment, "hide_system", "1");
  reading->hides_system = false;
}

// Likewise the range, once it is known to be a good one. Prints any error.
static bool defer_range(Reading *reading, Choice time, GString *fragment) {
  AUTO_VIEW View trial = view_of(reading->profile);
  Error error;
  if (!choice_resolve_frame(&trial.arena, reading->profile, &time, &error) ||
      !choice_keep_time(&trial, (TimeBound){"--from", time.from},
                        (TimeBound){"--until", time.until}, &error))
    return !reading_fail(reading, &error);
  if (time.from)
    add_parameter(fragment, "from", time.from);
  if (time.until)
    add_parameter(fragment, "until", time.until);
  return true;
}

// Opens the profile, and turns the shared options into the page's first state. Prints any error.
// A comparison has neither time nor threads, so those are chosen beforehand.
static bool open_profile(Reading *reading, char *base, char **paths, GString *fragment) {
  defer_hiding(reading, fragment);
  g_autofree char *from = base ? NULL : g_steal_pointer(&reading->choice.from);
  g_autofree char *until = base ? NULL : g_steal_pointer(&reading->choice.until);
  g_autofree char *frame = base ? NULL : g_steal_pointer(&reading->choice.frame);
  if (!comparing_join(reading, base, paths) ||
      !defer_range(reading, (Choice){.from = from, .until = until, .frame = frame}, fragment))
    return false;
  progress_stop(&reading->progress);
  if (reading->event_name)
    add_parameter(fragment, "event", reading->event_name);
  if (!reading->view.lacks_threads)
    return true;
  g_autofree char *threads = list_threads(&reading->view);
  add_parameter(fragment, "thread", threads);
  if (!*threads)
    cli_fail(STATUS_BAD_USE, "%s: the chosen threads have no cost", reading->path);
  return *threads;
}

static sigset_t block_endings(void) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  if (hangup.sa_handler != SIG_IGN) // As under nohup.
    sigaddset(&endings, SIGHUP);
  sigprocmask(SIG_BLOCK, &endings, NULL);
  return endings;
}

static int view(Reading *reading, char *base, char **paths, uint16_t port, bool wants_browser) {
  Error error;
  AUTO_HTTP_SERVER HttpServer *server = http_listen(port, &error);
  if (!server)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  g_autoptr(GString) address = g_string_new("");
  if (!open_profile(reading, base, paths, address))
    return STATUS_BAD_USE;
  g_string_prepend(address, http_address(server));

  sigset_t endings = block_endings();
  cli_note("showing %s at this address, until Ctrl-C", reading->path);
  puts(address->str);
  fflush(stdout);
  browser_advise_tunnel(http_port(server));
  if (wants_browser) // It starts up while we add up.
    browser_open(address->str);

  instruction_classes_complete(reading, reading->profile);
  AUTO_MACHINE_CODE MachineCode machine = machine_code_of(reading);
  Host host = {name_of_path(str_from(reading->path)),
               &reading->source,
               machine_code_decode,
               &machine,
               &reading->view,
               reading->base};
  Session *session = session_new(reading->profile, &host);
  bool is_serving = http_serve(server, session, &error);
  int ending;
  if (is_serving)
    sigwait(&endings, &ending);
  sigprocmask(SIG_UNBLOCK, &endings, NULL); // A second Ctrl-C does not wait for a long query.
  http_close(&server);
  session_free(session);
  return is_serving ? STATUS_OK : cli_fail(STATUS_BAD_USE, "%s", error.message);
}

int view_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  g_autofree char *port_text = NULL, *base_path = NULL;
  gboolean has_no_browser = false;
  const GOptionEntry entries[] = {
      {"base", 0, 0, G_OPTION_ARG_FILENAME, &base_path, "Show what changed since this profile",
       "FILE"},
      {"port", 0, 0, G_OPTION_ARG_FILENAME, &port_text, "Listen on this port, not on any free one",
       "N"},
      {"no-browser", 0, 0, G_OPTION_ARG_NONE, &has_no_browser, "Only print the address", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "view",
      .operands = "[FILE...]",
      .description = "Shows a profile in the browser, until Ctrl-C. It is served to this machine\n"
                     "alone, at a secret address. For a page to send to others, use\n"
                     "'quern convert --to html'.\n",
      .examples = "  quern view                         The newest profile in this folder\n"
                  "  quern view callgrind.out.1 --hide-system\n"
                  "  quern view after.quern --base before.quern\n"
                  "  quern view run.quern --port 8000   For ssh -L 8000:127.0.0.1:8000\n",
      .options = entries,
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  guint64 port = 0;
  if (port_text && !g_ascii_string_to_unsigned(port_text, DECIMAL, 0, UINT16_MAX, &port, NULL))
    return cli_fail(STATUS_BAD_USE, "--port takes a number from 0 to 65535, not '%s'", port_text);
  return view(&reading, base_path, operands, (uint16_t)port, !has_no_browser);
}
