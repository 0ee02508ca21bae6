#include "preload/heap/detour.h"

#include "base/radix.h"
#include "preload/common/exec_hook.h"
#include "preload/common/system.h"
#include "preload/heap/routing.h"
#include "translator/protocol/launch.h"

#include <alloca.h>

enum { MOST_HIDDEN_BYTES = 4096, LAUNCH_SIZE = PATH_MAX + 64 };

static HeapSession *session;

static void write_launch(char text[LAUNCH_SIZE], const char *path) {
  char digits[sizeof "2147483647"] = "", *first = digits + sizeof digits - 1;
  int id = session->translator.session_id;
  do
    *--first = (char)('0' + id % DECIMAL);
  while (id /= DECIMAL);
  stpcpy(stpcpy(stpcpy(stpcpy(text, LAUNCH_VARIABLE "="), first), ",-1," LAUNCH_NO_LIMITS ","),
         path);
}

// The path is no longer than PATH_MAX, since it was opened.
static void translate(const char *path, char *const *arguments, char *const *environment) {
  size_t count = preloading_count_variables(environment), used = 0;
  if (count > EXEC_MOST_VARIABLES)
    return;
  char **longer = alloca((count + 2) * sizeof *longer);
  char hidden[MOST_HIDDEN_BYTES], launch[LAUNCH_SIZE];
  for (size_t i = 0; i < count; i++) {
    longer[i] = environment[i];
    size_t size = loader_variable_initial(environment[i]) ? strlen(environment[i]) + 1 : 0;
    if (preloading_is_for_recorder(environment[i]) || size > sizeof hidden - used)
      return;
    if (size) {
      longer[i] = memcpy(hidden + used, environment[i], size);
      longer[i][0] = HIDDEN_VARIABLE_MARK;
      used += size;
    }
  }
  write_launch(launch, path);
  longer[count] = launch;
  longer[count + 1] = NULL;
  SYSTEM_CALL(SYS_execve, WORD(session->translator.path), WORD(arguments), WORD(longer));
}

static void take_detour(const char *path, char *const *arguments, char *const *environment) {
  HeapRoute route = session->is_over ? HEAP_ROUTE_AUTO : routing_choose(session, path);
  if (route == HEAP_ROUTE_TRANSLATOR)
    translate(path, arguments, environment);
  if (route >= HEAP_ROUTE_TRANSLATOR && !session->unseen_count++)
    memcpy(session->first_unseen, basename(path), strnlen(basename(path), NAME_MAX - 1));
}

void detour_install(HeapSession *shared) {
  session = shared;
  exec_hook_install(&shared->preloading, take_detour);
}
