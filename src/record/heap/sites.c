#include "record/heap/sites.h"

#include "analysis/own_code.h"

typedef enum { ROLE_UNJUDGED, ROLE_OWN, ROLE_LIBRARY, ROLE_OPERATOR_NEW, ROLE_AGENT } Role;

struct TrailStep {
  StackPlace place;
  LocationId own_site;
  Role role;
};

// Lines are not known yet, so the standard libraries' templates are told by their namespaces.
static Role judge(const AllocationSites *sites, LocationId location, const Object *object) {
  Str symbol = str_from(symbolizer_symbol(sites->symbolizer, location));
  if (str_ends_with(profile_string(sites->profile, object->path), STR("/" HEAP_AGENT_FILE)))
    return ROLE_AGENT;
  if (str_starts_with(symbol, STR("_Znwm")) || str_starts_with(symbol, STR("_Znam")))
    return ROLE_OPERATOR_NEW;
  return object->flags & OBJECT_IS_SYSTEM || own_code_is_allocator_name(symbol) ? ROLE_LIBRARY
                                                                                : ROLE_OWN;
}

static Role role_of(AllocationSites *sites, LocationId location) {
  Profile *profile = sites->profile;
  FunctionId function = profile->locations.items[location].function;
  if (function == FUNCTION_UNKNOWN) // Generated code has none yet.
    return ROLE_LIBRARY;
  if (function >= sites->roles.count)
    VEC_RESIZE(&sites->roles, profile->functions.count);
  uint8_t *role = &sites->roles.items[function];
  if (*role == ROLE_UNJUDGED) {
    Object *object = &profile->objects.items[profile->functions.items[function].object];
    *role = judge(sites, location, object);
    object->flags |= *role == ROLE_AGENT ? OBJECT_IS_SYSTEM : 0;
  }
  return *role;
}

// The agent gives up well before the limit of frames, so entering cannot fail.
static void enter(AllocationSites *sites, StackPlace *place, LocationId location) {
  Error unused;
  stack_rows_enter(sites->rows, place, location, &unused);
}

void allocation_sites_extend(AllocationSites *sites, AllocationTrail *trail, uint32_t process_id,
                             uint64_t return_address) {
  TrailStep step = trail->count ? trail->items[trail->count - 1] : (TrailStep){0};
  LocationId location = symbolizer_locate(sites->symbolizer, process_id, return_address, true);
  step.role = role_of(sites, location);
  if (step.role != ROLE_AGENT)
    enter(sites, &step.place, location);
  if (step.role == ROLE_OWN)
    step.own_site = location;
  VEC_PUSH(trail, step);
}

static StackPlace mark_as_cut(AllocationSites *sites, const TrailStep *steps, size_t count) {
  ObjectId states = stack_rows_object(sites->rows, STR(STATES_OBJECT), STR(""));
  sites->profile->objects.items[states].flags |= OBJECT_IS_SYSTEM;
  sites->has_cut_stacks = true;
  StackPlace place = {0};
  enter(sites, &place,
        stack_rows_locate(sites->rows, LOCATION_UNKNOWN,
                          &(NamedFrame){STR("(cut short)"), .object = states}));
  for (size_t i = 0; i < count; i++)
    if (steps[i].role != ROLE_AGENT)
      enter(sites, &place, steps[i].place.location);
  return place;
}

// `new` is the allocator too, so its caller is the innermost frame.
AccountId allocation_sites_account(AllocationSites *sites, const AllocationTrail *trail,
                                   ThreadId thread, bool is_cut_short) {
  size_t count = trail->count;
  while (count > 1 && trail->items[count - 1].role >= ROLE_OPERATOR_NEW)
    count--;
  TrailStep step = count ? trail->items[count - 1] : (TrailStep){0};
  if (is_cut_short || !step.place.stack)
    step.place = mark_as_cut(sites, trail->items, count);
  return heap_ledger_account(sites->ledger, thread, step.place, step.own_site);
}

void allocation_sites_note_pool(AllocationSites *sites, AccountId account) {
  const Profile *profile = sites->profile;
  const Stack *stack = &profile->stacks.items[profile->stack_costs.items[account].stack];
  while (stack->parent && role_of(sites, stack->site) != ROLE_OWN)
    stack = &profile->stacks.items[stack->parent];
  heap_ledger_move_account(sites->ledger, account, stack->site);
}
