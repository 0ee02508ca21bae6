#include "record/count/translator.h"

#include "base/processor.h"
#include "record/installation.h"
#include "translator/protocol.h"

#include <glib.h>

char *translator_find(Error *error) {
  if (!PROCESSOR_HAS_TRANSLATOR) {
    error_set(error, "this needs quern's translator, which is for x86-64");
    return NULL;
  }
  char *path = installation_path("libexec/quern/translator");
  if (!path)
    error_set(error, "cannot find the translator, because /proc is not mounted");
  return path;
}

char **translator_environment(char *const *variables, int session_id, const char *path) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char *const *variable = variables; *variable; variable++) {
    g_autofree char *copy = g_strdup(*variable);
    if (loader_variable_initial(copy))
      copy[0] = HIDDEN_VARIABLE_MARK;
    g_strv_builder_add(builder, copy);
  }
  g_autofree char *launch =
      g_strdup_printf(LAUNCH_VARIABLE "=%d,-1," LAUNCH_NO_LIMITS ",%s", session_id, path);
  g_strv_builder_add(builder, launch);
  return g_strv_builder_end(builder);
}
