#include "analysis/wait_groups.h"

#include "analysis/values.h"

typedef struct {
  WaitGroup group;
  int64_t longest_ns;
  VEC(ThreadWait) threads;
} Gathering;

typedef struct {
  VEC(Gathering) gatherings;
  Map by_key, by_thread;
} Grouper;

static void add_wait(Grouper *grouper, MapKey key, const Wait *wait, const StackSite *site) {
  uint32_t *index = map_slot(&grouper->by_key, key);
  if (*index == MAP_ABSENT)
    *index = (uint32_t)VEC_PUSH(&grouper->gatherings, (Gathering){0});
  Gathering *gathering = &grouper->gatherings.items[*index];
  WaitGroup *group = &gathering->group;
  group->wait_ns = value_sum(group->wait_ns, wait->wait_ns);
  if (wait->wait_ns > gathering->longest_ns) {
    gathering->longest_ns = wait->wait_ns;
    group->stack = wait->stack;
    group->location = wait->location;
    group->site = *site;
  }
  uint32_t *at = map_slot(&grouper->by_thread, (MapKey){*index, wait->thread});
  if (*at == MAP_ABSENT)
    *at = (uint32_t)VEC_PUSH(&gathering->threads, (ThreadWait){.thread = wait->thread});
  ThreadWait *thread = &gathering->threads.items[*at];
  thread->wait_ns = value_sum(thread->wait_ns, wait->wait_ns);
}

static int compare_threads(const void *left, const void *right) {
  const ThreadWait *a = left, *b = right;
  return (a->thread > b->thread) - (a->thread < b->thread);
}

static int compare_groups(const void *left, const void *right) {
  const WaitGroup *a = left, *b = right;
  if (a->wait_ns != b->wait_ns)
    return a->wait_ns > b->wait_ns ? -1 : 1;
  if (a->stack != b->stack)
    return a->stack < b->stack ? -1 : 1;
  return (a->location > b->location) - (a->location < b->location);
}

static WaitGroup finish(Arena *arena, Gathering *gathering) {
  WaitGroup group = gathering->group;
  ThreadWait *threads = arena_new(arena, gathering->threads.count, sizeof *threads);
  VEC_SORT(&gathering->threads, compare_threads);
  VEC_EACH (thread, &gathering->threads)
    threads[group.thread_count++] = *thread;
  group.threads = threads;
  VEC_FREE(&gathering->threads);
  return group;
}

WaitGroups wait_groups_new(Arena *arena, StackSites *sites, const Waits *waits,
                           WaitGrouping grouping) {
  Grouper grouper = {0};
  VEC_EACH (wait, waits) {
    if (wait->wait_ns <= 0)
      continue;
    StackSite site = stack_site(sites, wait->stack, wait->location);
    MapKey key = {wait->stack, wait->location};
    add_wait(&grouper, grouping == GROUP_BY_SITE ? stack_site_key(&site) : key, wait, &site);
  }
  WaitGroups groups = {arena_new(arena, grouper.gatherings.count, sizeof(WaitGroup)), 0};
  VEC_EACH (gathering, &grouper.gatherings)
    groups.items[groups.count++] = finish(arena, gathering);
  qsort(groups.items, groups.count, sizeof(WaitGroup), compare_groups);
  VEC_FREE(&grouper.gatherings);
  map_free(&grouper.by_key);
  map_free(&grouper.by_thread);
  return groups;
}

size_t wait_groups_thread_count(WaitGroups groups) {
  AUTO_MAP Map seen = {0};
  for (const WaitGroup *group = groups.items; group < groups.items + groups.count; group++)
    for (size_t i = 0; i < group->thread_count; i++)
      map_slot(&seen, (MapKey){group->threads[i].thread, 0});
  return seen.count;
}
