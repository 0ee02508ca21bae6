#include "cli/browser.h"

#include "cli/messages.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static bool is_set(const char *variable) {
  const char *value = g_getenv(variable);
  return value && *value;
}

// Ctrl-C is for us, not for a browser that we happened to start.
static void detach(gpointer unused) {
  (void)unused;
  setsid();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

// The address takes the place of "%s", or else comes last. No shell sees it.
static bool start(const char *command, const char *address, GError **failure) {
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(command, NULL, &words, failure))
    return false;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **word = words; *word; word++) {
    g_autoptr(GString) filled = g_string_new(*word);
    g_string_replace(filled, "%s", address, 1);
    g_strv_builder_add(builder, filled->str);
  }
  if (!strstr(command, "%s"))
    g_strv_builder_add(builder, address);
  g_auto(GStrv) arguments = g_strv_builder_end(builder);
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
  return g_spawn_async(NULL, arguments, NULL, flags, detach, NULL, NULL, failure);
}

void browser_open(const char *address) {
  if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
    return;
  g_auto(GStrv) commands = g_strsplit(is_set("BROWSER") ? g_getenv("BROWSER") : "xdg-open", ":", 0);
  for (char **command = commands; *command; command++) {
    g_autoptr(GError) failure = NULL;
    if (start(*command, address, &failure))
      return;
    if (!command[1])
      cli_note("cannot start a browser: %s", failure->message);
  }
}

void browser_advise_tunnel(uint16_t port) {
  enum { CLIENT_ADDRESS, CLIENT_PORT, SERVER_ADDRESS, SERVER_PORT, FIELD_COUNT };
  if (!is_set("SSH_CONNECTION"))
    return;
  g_auto(GStrv) fields = g_strsplit(g_getenv("SSH_CONNECTION"), " ", 0);
  bool is_whole = g_strv_length(fields) == FIELD_COUNT;
  g_autofree char *option = is_whole && strcmp(fields[SERVER_PORT], "22")
                                ? g_strconcat("-p ", fields[SERVER_PORT], " ", NULL)
                                : g_strdup("");
  cli_note("to reach it, first run on your own machine: ssh -L %u:127.0.0.1:%u %s%s@%s", port, port,
           option, g_get_user_name(), is_whole ? fields[SERVER_ADDRESS] : g_get_host_name());
}
