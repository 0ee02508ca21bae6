#include "translator/simulation/simulation.h"

#include "translator/host/switch.h"

#include <assert.h>
#include <string.h>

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
  simulation.last = geometry_of(settings->caches[CACHE_LL]);
  // Its sets are reached at random, so small pages would miss the TLB every time.
  enum { HUGE_PAGE = 2 * MEBIBYTE };
  size_t size = geometry_line_count(&simulation.last) * sizeof(uint64_t);
  char *room = system_reserve(size + HUGE_PAGE);
  simulation.last_lines = (uint64_t *)(room + -WORD(room) % HUGE_PAGE);
  system_prefer_huge_pages(simulation.last_lines, size);
}

void simulation_empty_first_levels(ThreadArea *area) {
  for (size_t name = 0; simulation.has_caches && name < LEVEL_COUNT; name++)
    first_level_empty(&simulator_of(area)->levels[name], &simulation.levels[name]);
}

void simulation_empty_last_level(void) {
  if (simulation.has_caches)
    memset(simulation.last_lines, 0, geometry_line_count(&simulation.last) * sizeof(uint64_t));
}
