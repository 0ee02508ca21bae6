// For an agent that a recorder has loaded into a running program. Afterwards the calls still come
// to us, and are only passed on.
#include "preload/common/joining.h"
#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/redirection.h"
#include "preload/heap/tracker.h"

#include <string.h>

// A thread may be about to write to the last recording's memory, so the one before is replaced.
EXPORTED HeapAttachResult quern_heap_attach(int id, const char *command);
HeapAttachResult quern_heap_attach(int id, const char *command) {
  static HeapSession *places[2];
  static unsigned count;
  if (tracker_is_busy())
    return HEAP_ALREADY_RECORDED;
  HeapSession **place = &places[count % 2];
  *place = joining_attach_id(id, sizeof **place, *place);
  if (!*place)
    return HEAP_CANNOT_JOIN;
  if (!count++)
    allocator_adopt();
  redirection_install(true);
  return tracker_start(*place, command, strlen(command) + 1, 0) ? HEAP_ATTACHED : HEAP_CANNOT_JOIN;
}
