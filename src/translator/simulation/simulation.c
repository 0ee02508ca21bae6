#include "translator/simulation/simulation.h"

#include "translator/host/switch.h"

#include <assert.h>

static_assert(AREA_SIMULATION_START == AREA_VALUES && offsetof(Simulator, values) == 0, "switch.h");
static_assert(AREA_SIMULATION_START + sizeof(Simulator) <= AREA_SLOTS_START, "it fits its place");

Simulation simulation;

void simulation_init(const Settings *settings) {
  simulation.has_branches = settings->events & BRANCH_EVENTS;
  simulation.has_caches = settings->events & CACHE_EVENTS;
  if (!simulation.has_caches)
    return;
  simulation.counts_modify_as_write = settings->counts_modify_as_write;
  simulation.levels[LEVEL_I1] = geometry_of(settings->caches[CACHE_I1]);
  simulation.levels[LEVEL_D1] = geometry_of(settings->caches[CACHE_D1]);
  CacheShape last = settings->caches[CACHE_LL];
  simulation.last = geometry_of(last);
  // Its sets are reached at random, so small pages would miss the TLB every time.
  enum { HUGE_PAGE = 2 * MEBIBYTE };
  size_t size = last.size / last.line_size * sizeof(uint64_t);
  char *room = system_reserve(size + HUGE_PAGE);
  simulation.last_lines = (uint64_t *)(room + -WORD(room) % HUGE_PAGE);
  system_prefer_huge_pages(simulation.last_lines, size);
}
