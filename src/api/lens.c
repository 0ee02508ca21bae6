#include "api/lens.h"

#include "analysis/cycles.h"
#include "analysis/own_code.h"
#include "base/memory.h"
#include "base/radix.h"
#include "query/choice.h"

#include <string.h>

static bool shapes_lens(const Argument *argument) {
  static const char *const names[] = {"from", "until", "thread", "hide", "hide_system", "cycles"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (!strcmp(argument->name, names[i]))
      return true;
  return false;
}

Str lens_key(Arena *arena, const Arguments *arguments) {
  return arguments_join(arena, arguments, shapes_lens);
}

// Each value is a list of ids and ranges, such as "0,4-7".
static bool mark_threads(const char *list, size_t count, bool *kept) {
  for (char *at = (char *)list;; at++) {
    const char *start = at;
    size_t first = strtoul(at, &at, DECIMAL);
    size_t last = *at == '-' ? strtoul(at + 1, &at, DECIMAL) : first;
    if (at == start || first > last || last >= count)
      return false;
    memset(kept + first, true, last - first + 1);
    if (*at != ',')
      return !*at;
  }
}

static bool choose_threads(View *view, const Arguments *arguments, Error *error) {
  char **lists = arguments_list(&view->arena, arguments, "thread");
  if (!lists)
    return true;
  size_t count = view->profile.threads.count;
  bool *kept = arena_new(&view->arena, count, sizeof *kept);
  for (char **list = lists; *list; list++)
    if (!mark_threads(*list, count, kept))
      return error_set(error, "the profile has no thread '%s'", *list);
  view_keep_threads(view, kept);
  return true;
}

bool lens_filter(View *view, const Arguments *arguments, Error *error) {
  return choice_keep_time(view, (TimeBound){"from", arguments_text(arguments, "from")},
                          (TimeBound){"until", arguments_text(arguments, "until")}, error) &&
         choose_threads(view, arguments, error);
}

static bool shape_view(View *view, const Arguments *arguments, Error *error) {
  if (!lens_filter(view, arguments, error))
    return false;
  if (arguments_flag(arguments, "cycles"))
    cycles_gather(view);
  Choice choice = {.hidden = arguments_list(&view->arena, arguments, "hide"),
                   .hides_system = arguments_flag(arguments, "hide_system")};
  return choice_apply(&choice, view, error);
}

Lens *lens_new(const Outline *outline, const Lens *whole, const Arguments *arguments,
               Error *error) {
  Lens *lens = memory_new(1, sizeof *lens);
  lens->key = lens_key(&lens->arena, arguments);
  lens->view = view_of(&outline->profile);
  lens->view.outline = outline;
  if (!shape_view(&lens->view, arguments, error)) {
    lens_free(lens);
    return NULL;
  }
  lens->graph = graph_new_beside(&lens->view, whole ? &whole->graph : NULL);
  return lens;
}

void lens_free(Lens *lens) {
  if (!lens)
    return;
  for (size_t i = 0; i < BREAKDOWN_COUNT; i++)
    arena_free(&lens->orderings[i].arena);
  arena_free(&lens->tree_rows.arena);
  graph_free(&lens->graph);
  view_free(&lens->view);
  arena_free(&lens->arena);
  free(lens);
}

RowList lens_rows(Lens *lens, Breakdown breakdown) {
  if (!lens->breakdowns[breakdown].items)
    lens->breakdowns[breakdown] = breakdown_rows(&lens->arena, &lens->graph, breakdown);
  return lens->breakdowns[breakdown];
}

const bool *lens_own_functions(Lens *lens) {
  if (lens->own_functions)
    return lens->own_functions;
  const Profile *profile = &lens->view.profile;
  OwnCode own = own_code_find(&lens->arena, profile);
  const bool *hosts = own_code_find_hosts(&lens->arena, profile, &own);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    own.functions[id] |= hosts[id];
  return lens->own_functions = own.functions;
}

const Flow *lens_flow(Lens *lens) {
  if (!lens->flow)
    lens->flow = flow_new(&lens->arena, &lens->graph);
  return lens->flow;
}

const Paths *lens_paths(Lens *lens) {
  if (!lens->paths)
    lens->paths = paths_new(&lens->arena, lens->graph.profile);
  return lens->paths;
}

LoopFinder *lens_loops(Lens *lens) {
  if (!lens->loops)
    lens->loops = loop_finder_new(&lens->arena, &lens->graph);
  return lens->loops;
}

const Lanes *lens_lanes(Lens *lens) {
  if (!lens->lanes)
    lens->lanes = lanes_new(&lens->arena, &lens->view.profile);
  return lens->lanes;
}
