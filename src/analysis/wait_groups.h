// Adds up times of waiting by stack or by site, and keeps which threads had them.
#pragma once
#include "analysis/stack_sites.h"

typedef struct {
  ThreadId thread;
  int64_t wait_ns;
} ThreadWait;

typedef struct {
  int64_t wait_ns;
  StackId stack; // With the location, that of its longest single wait.
  LocationId location;
  StackSite site;
  const ThreadWait *threads; // Each once, in rising order.
  size_t thread_count;
} WaitGroup;

typedef struct {
  WaitGroup *items; // The longest first.
  size_t count;
} WaitGroups;

typedef struct {
  int64_t wait_ns;
  ThreadId thread;
  StackId stack;
  LocationId location;
} Wait;

typedef VEC(Wait) Waits;

typedef enum { GROUP_BY_STACK, GROUP_BY_SITE } WaitGrouping;

WaitGroups wait_groups_new(Arena *arena, StackSites *sites, const Waits *waits,
                           WaitGrouping grouping);

// How many different threads the groups have between them.
size_t wait_groups_thread_count(WaitGroups groups);
