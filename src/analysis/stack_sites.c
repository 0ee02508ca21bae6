#include "analysis/stack_sites.h"

enum { DEEPEST_ENTRY = 12 };

// The innermost of a stack's frames that the user's code called, or STACK_EMPTY.
typedef struct {
  StackId called;
  bool is_known;
} Exit;

struct StackSites {
  const Profile *profile;
  OwnPlaces own;
  Exit *exits; // By stack.
};

StackSites *stack_sites_new(Arena *arena, const Profile *profile) {
  StackSites *sites = arena_new(arena, 1, sizeof *sites);
  *sites = (StackSites){profile, own_places_new(arena, profile),
                        arena_new(arena, profile->stacks.count, sizeof(Exit))};
  return sites;
}

static StackId find_exit(StackSites *sites, StackId innermost) {
  const Stack *stacks = sites->profile->stacks.items;
  StackId end = innermost;
  OwnPlace place;
  while (end && !sites->exits[end].is_known &&
         !(stacks[end].site && own_place_at(&sites->own, stacks[end].site, &place)))
    end = stacks[end].parent;
  StackId called = sites->exits[end].is_known ? sites->exits[end].called : end;
  for (StackId id = innermost; id != end; id = stacks[id].parent)
    sites->exits[id] = (Exit){called, true};
  return called;
}

static ObjectId object_of(const Profile *profile, StackId stack) {
  return profile->functions.items[profile->stacks.items[stack].function].object;
}

// Where the innermost library was entered, as by pthread_join; or else the innermost code.
static StackId find_library_entry(const Profile *profile, StackId innermost) {
  const Stack *stacks = profile->stacks.items;
  if (profile_is_state(profile, stacks[innermost].function))
    innermost = stacks[innermost].parent;
  StackId id = innermost;
  for (size_t depth = 0; stacks[id].parent && depth < DEEPEST_ENTRY; depth++) {
    if (object_of(profile, stacks[id].parent) != object_of(profile, id))
      return id;
    id = stacks[id].parent;
  }
  return innermost;
}

static StringId name_of_code(const Profile *profile, FunctionId function) {
  return profile_is_state(profile, function) ? STRING_EMPTY
                                             : profile->functions.items[function].name;
}

// Such as std::mutex::lock, which says more than the routine that it calls.
static StringId find_inlined_callee(const Profile *profile, const OwnPlace *place) {
  InlineId id = profile->locations.items[place->location].inlined, inner = INLINE_NONE;
  for (; id && id != place->inlined; id = profile->inlines.items[id].parent)
    inner = id;
  return profile->inlines.items[inner].name;
}

StackSite stack_site(StackSites *sites, StackId stack, LocationId location) {
  const Profile *profile = sites->profile;
  const Stack *stacks = profile->stacks.items;
  StackSite site = {.cause = profile_wait_cause(profile, stacks[stack].function)};
  StackId called = STACK_EMPTY;
  if (!location || !own_place_at(&sites->own, location, &site.place)) {
    called = find_exit(sites, stack);
    if (called)
      own_place_at(&sites->own, stacks[called].site, &site.place);
    else
      called = find_library_entry(profile, stack);
  }
  site.callee = find_inlined_callee(profile, &site.place);
  if (!site.callee)
    site.callee = name_of_code(profile, stacks[called].function);
  return site;
}

Str wait_cause_text(WaitCause cause) {
  if (cause == WAIT_CAUSE_COUNT)
    return STR("running");
  Str name = WAIT_CAUSE_NAMES[cause];
  return (Str){name.data + 1, name.size - 2}; // Without its brackets.
}

Str stack_site_text(Arena *arena, const Profile *profile, const StackSite *site) {
  Str callee = profile_string(profile, site->callee);
  Str place = own_place_text(arena, profile, &site->place);
  const char *preposition = site->place.line ? " at " : callee.size ? " from " : " in ";
  return str_format(arena, "%.*s%s%s%s%s", STR_ARGS(wait_cause_text(site->cause)),
                    callee.size ? " in " : "", callee.data, place.size ? preposition : "",
                    place.data);
}

MapKey stack_site_key(const StackSite *site) {
  const OwnPlace *place = &site->place;
  return (MapKey){map_pack(place->line ? place->file : place->function, place->line),
                  map_pack(site->callee, site->cause)};
}
