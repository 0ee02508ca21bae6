// Chooses how a program's allocations are followed. The recorder uses this too. Nothing here
// allocates, as it also runs between vfork and exec.
#pragma once
#include "preload/heap/protocol.h"

typedef enum {
  HEAP_ROUTE_AUTO, // As a result: the program will not run at all.
  HEAP_ROUTE_PRELOAD,
  HEAP_ROUTE_TRANSLATOR,
  HEAP_ROUTE_NONE,
} HeapRoute;

HeapRoute routing_choose(const HeapSession *session, const char *program);
