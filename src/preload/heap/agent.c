// The agent of `quern heap`: its start in each program, and its end. It is initialised before all
// other libraries, the C library included.
#include "preload/common/joining.h"
#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/detour.h"
#include "preload/heap/redirection.h"
#include "preload/heap/tracker.h"

#include <unistd.h>

enum { LONGEST_COMMAND = 4096 };

DECLARE_NEXT(dlclose)
DECLARE_NEXT(_exit)

static size_t join_words(char **words, char text[LONGEST_COMMAND]) {
  size_t size = 0;
  for (char **word = words; *word && size < LONGEST_COMMAND - 1; word++) {
    if (word != words)
      text[size++] = ' ';
    for (const char *at = *word; *at && size < LONGEST_COMMAND - 1;)
      text[size++] = *at++;
  }
  text[size] = '\0';
  return size + 1;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
  (void)count;
  HeapSession *shared = joining_attach(environment, sizeof *shared);
  if (!shared || shared->is_over)
    return;
  outlet_unmap_rings(shared);
  detour_install(shared);
  redirection_install(false);
  uint32_t flags = allocator_is_bypassed("malloc") ? HEAP_IS_BYPASSED : 0;
  char command[LONGEST_COMMAND];
  tracker_start(shared, command, join_words(arguments, command), flags);
}

__attribute__((destructor)) static void end(void) {
  tracker_note_life();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED void _exit(int status) {
  tracker_note_life();
  next__exit()(status);
  __builtin_unreachable();
}

EXPORTED int dlclose(void *library) {
  int result = next_dlclose()(library);
  tracker_forget_code();
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
