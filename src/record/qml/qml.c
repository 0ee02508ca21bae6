#include "record/qml/qml.h"

#include "record/attachment.h"
#include "record/clock.h"
#include "record/launch.h"
#include "record/qml/links.h"
#include "record/qml/sockets.h"

#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { NONE = -1, LATE_MS = 5000, PATIENCE_MS = 10000 };

typedef struct {
  const QmlOptions *options;
  Links links;
  int ended; // Can be read once the program has.
} Launched;

static void *serve_launched(void *context) {
  Launched *launched = context;
  Links *links = &launched->links;
  LinksNews news = links_serve(links, launched->ended, LATE_MS);
  if (news == LINKS_QUIET)
    launched->options->is_late(launched->options->context);
  while (news != LINKS_INTERRUPTED)
    news = links_serve(links, launched->ended, NONE);
  // A descendant may go on sending for ever.
  int64_t end_ns = clock_now_ns() + NS_PER_S;
  while (links_serve(links, NONE, 0) == LINKS_HEARD && clock_now_ns() < end_ns)
    continue;
  return NULL;
}

// Qt finds the argument anywhere and removes it. At the end, it also passes a wrapper such as env.
static GStrv add_argument(char **arguments, const char *socket_path) {
  g_autofree char *added =
      g_strconcat("-qmljsdebugger=file:", socket_path, ",block,services:" QML_SERVICES, NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)arguments);
  g_strv_builder_add(builder, added);
  return g_strv_builder_end(builder);
}

static bool check_greeting(const Links *links, Error *error) {
  VEC_EACH (link, &links->all)
    if (link->dialogue.is_greeted)
      return true;
  const Link *link = links->all.items;
  return error_set(error, "%s",
                   link->complaint
                       ?: link->descriptor < 0
                          ? "it closed the connection; Qt does so while another tool is attached"
                          : "it does not answer; is another tool attached to it?");
}

static bool run_program(Launched *launched, const char *socket_path, QmlOutcome *outcome,
                        Error *error) {
  const QmlOptions *options = launched->options;
  g_auto(GStrv) arguments = add_argument(options->arguments, socket_path);
  Launch launch = {0};
  launch_prepare(&launch);
  bool has_started = launch_start(&launch, options->path, arguments, environ, error);
  g_auto(GStrv) script = launch_as_script(&launch, options->path, arguments);
  if (!has_started && !(script && launch_start(&launch, *script, script, environ, error))) {
    outcome->start_failure = launch.failure;
    witness_stop(&launch.witness);
    return false;
  }
  GThread *server = g_thread_new("qml", serve_launched, launched);
  outcome->wait_status = launch_wait(&launch);
  eventfd_write(launched->ended, 1);
  g_thread_join(server);
  if (!launched->links.all.count)
    return error_set(
        error, "%s ended without starting Qt's QML profiler; if it uses QML, " QML_DEBUGGING_ADVICE,
        options->arguments[0]);
  return check_greeting(&launched->links, error) ||
         error_prefix(error, "cannot record %s: ", options->arguments[0]);
}

static Profile *record_launched(const QmlOptions *options, QmlOutcome *outcome, Error *error) {
  PrivateSocket private;
  if (!private_socket_open(&private, error))
    return NULL;
  g_autofree char *command = g_strjoinv(" ", options->arguments);
  Launched launched = {options, .ended = eventfd(0, EFD_CLOEXEC)};
  links_init(&launched.links, command, private.descriptor);
  bool has_run = run_program(&launched, private.path, outcome, error);
  close(launched.ended);
  private_socket_close(&private);
  return links_finish(&launched.links, has_run ? error : NULL);
}

// Also returns at a signal, which it takes, and when the link ends.
static void serve_until(Links *links, int signals, int64_t duration_ns, const bool *is_done) {
  int64_t end_ns = clock_now_ns() + MIN(duration_ns, INT64_MAX / 2);
  for (int64_t left_ns;
       (left_ns = end_ns - clock_now_ns()) > 0 && !*is_done && links->all.items->descriptor >= 0;)
    if (links_serve(links, signals, (int)MIN(left_ns / NS_PER_MS + 1, INT_MAX)) ==
            LINKS_INTERRUPTED &&
        read(signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) > 0)
      return;
}

static bool follow_attached(const QmlOptions *options, Links *links, int signals, Error *error) {
  Link *link = links->all.items;
  const QmlEvents *events = &link->dialogue.events;
  serve_until(links, signals, (int64_t)PATIENCE_MS * NS_PER_MS, &link->dialogue.is_greeted);
  if (!check_greeting(links, error))
    return false;
  options->attached(options->context);
  serve_until(links, signals, options->duration_ns ?: INT64_MAX, &(bool){false});
  if (link->descriptor < 0 || !events->engines.count)
    return true;
  qml_dialogue_stop(&link->dialogue);
  links_reply(link);
  while (link->descriptor >= 0 && !events->is_complete &&
         links_serve(links, signals, PATIENCE_MS) == LINKS_HEARD)
    continue;
  return true;
}

static Profile *record_attached(const QmlOptions *options, Error *error) {
  g_autofree char *address = g_strdup_printf(strchr(options->host, ':') ? "[%s]:%s" : "%s:%s",
                                             options->host, options->port);
  int descriptor = sockets_connect(options->host, options->port, error);
  if (descriptor < 0) {
    Error cause = *error;
    error_set(error,
              "cannot attach to %s: %s; start the program with -qmljsdebugger=port:%s, and before "
              "that " QML_DEBUGGING_ADVICE,
              address, cause.message, options->port);
    return NULL;
  }
  Links links;
  links_init(&links, address, NONE);
  links_add(&links, descriptor);
  attachment_prepare();
  int signals = attachment_open_signals();
  bool has_run = follow_attached(options, &links, signals, error) ||
                 error_prefix(error, "cannot attach to %s: ", address);
  close(signals);
  return links_finish(&links, has_run ? error : NULL);
}

Profile *qml_run(const QmlOptions *options, QmlOutcome *outcome, Error *error) {
  *outcome = (QmlOutcome){0};
  return options->path ? record_launched(options, outcome, error) : record_attached(options, error);
}
