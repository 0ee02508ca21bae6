#include "query/scope.h"

#include "analysis/imported.h"
#include "query/grouper.h"
#include "query/names.h"
#include "query/pattern.h"
#include "query/suggest.h"

#include <string.h>

typedef enum { MATCH_EXACT, MATCH_LOOSE, MATCH_PATTERN, MATCH_KIND_COUNT } MatchKind;

typedef struct {
  Str name, place; // An empty place is anywhere.
  MatchKind kind;
} Wanted;

static bool ends_with_scoped(Str name, Str ending) {
  if (!str_ends_with(name, ending))
    return false;
  Str scopes = {name.data, name.size - ending.size};
  return !scopes.size || str_ends_with(scopes, STR("::")) || str_ends_with(scopes, STR("->")) ||
         str_ends_with(scopes, STR("."));
}

static bool names_match(Wanted wanted, const Row *row) {
  if (wanted.kind == MATCH_EXACT)
    return str_equal(wanted.name, row->name) || str_equal(wanted.name, row->full_name);
  if (wanted.kind == MATCH_PATTERN)
    return pattern_has_wildcards(wanted.name) && (pattern_matches(wanted.name, row->name) ||
                                                  pattern_matches(wanted.name, row->full_name));
  AUTO_ARENA Arena scratch = {0};
  Str plain = name_without_trait(&scratch, row->name);
  return ends_with_scoped(row->name, wanted.name) ||
         ends_with_scoped(name_replace_templates(&scratch, row->name, STR("")), wanted.name) ||
         (plain.size != row->name.size &&
          ends_with_scoped(name_replace_templates(&scratch, plain, STR("")), wanted.name));
}

static bool is_at(Str place, Str path) {
  return str_ends_with(path, place) &&
         (path.size == place.size || path.data[path.size - place.size - 1] == '/');
}

static bool matches(Wanted wanted, Row row) {
  if (imported_name_without_level(wanted.name).size == wanted.name.size) {
    row.name = imported_name_without_level(row.name);
    row.full_name = imported_name_without_level(row.full_name);
  }
  return (!wanted.place.size || is_at(wanted.place, row.file) || is_at(wanted.place, row.object)) &&
         names_match(wanted, &row);
}

static bool *find_inlines_that_ran(Arena *arena, const Profile *profile) {
  bool *ran = arena_new(arena, profile->inlines.count, sizeof *ran);
  VEC_EACH (cost, &profile->costs)
    ran[profile->locations.items[cost->location].inlined] = true;
  VEC_EACH (call, &profile->calls) // A sampler may never have met it but on the way to a callee.
    ran[profile->locations.items[call->site].inlined] = true;
  for (InlineId id = (InlineId)profile->inlines.count; --id;)
    ran[profile->inlines.items[id].parent] |= ran[id];
  ran[INLINE_NONE] = false;
  return ran;
}

// By id.
typedef struct {
  const bool *functions, *inlines;
} Candidates;

static Candidates find_visible(Arena *arena, const Graph *graph) {
  bool *functions = arena_new(arena, graph->profile->functions.count, sizeof *functions);
  for (FunctionId id = 0; id < graph->profile->functions.count; id++)
    functions[id] = graph_has(graph, id);
  return (Candidates){functions, find_inlines_that_ran(arena, graph->profile)};
}

static bool mark_matches(Scope *scope, Candidates candidates, Wanted wanted) {
  const Graph *graph = scope->graph;
  bool any = false;
  for (wanted.kind = 0; !any && wanted.name.size && wanted.kind < MATCH_KIND_COUNT; wanted.kind++) {
    for (FunctionId id = 0; id < graph->profile->functions.count; id++)
      if (candidates.functions[id] && matches(wanted, row_of_function(graph, id)))
        any = scope->functions[id] = true;
    for (InlineId id = 0; id < graph->profile->inlines.count; id++)
      if (candidates.inlines[id] && matches(wanted, row_of_inline(graph, id)))
        any = scope->inlines[id] = true;
  }
  return any;
}

static bool mark_named(Scope *scope, Candidates candidates, Str name) {
  if (mark_matches(scope, candidates, (Wanted){.name = name}))
    return true;
  const char *colon = memchr(name.data, ':', name.size);
  if (!colon)
    return false;
  size_t size = (size_t)(colon - name.data);
  Wanted placed = {.place = {name.data, size}, .name = {colon + 1, name.size - size - 1}};
  return mark_matches(scope, candidates, placed);
}

static void offer(Suggestions *suggestions, const Profile *profile, bool *offered, StringId id) {
  if (offered[id])
    return;
  offered[id] = true;
  Str name = profile_string(profile, id);
  suggest_offer(suggestions, name, name_member(name));
  suggest_offer(suggestions, name, name);
}

static bool fail_with_suggestions(const Graph *graph, Candidates visible, Str name, Error *error) {
  const Profile *profile = graph->profile;
  AUTO_ARENA Arena scratch = {0};
  bool *offered = arena_new(&scratch, profile->strings.by_id.count, sizeof *offered);
  Suggestions suggestions = {.wanted = name};
  for (FunctionId id = 0; id < profile->functions.count; id++)
    if (visible.functions[id])
      offer(&suggestions, profile, offered, profile->functions.items[id].name);
  for (InlineId id = 0; id < profile->inlines.count; id++)
    if (visible.inlines[id])
      offer(&suggestions, profile, offered, profile->inlines.items[id].name);
  return error_set(
      error, "no function named '%.*s' ran%s; %s", STR_ARGS(name),
      graph->view->range.end_ns    ? " in the chosen time"
      : graph->view->lacks_threads ? " in the chosen threads"
                                   : "",
      suggest_text(&scratch, &suggestions, "'quern report --by inline' lists those that did"));
}

static Scope scope_new(Arena *arena, const Graph *graph) {
  return (Scope){.graph = graph,
                 .functions = arena_new(arena, graph->profile->functions.count, sizeof(bool)),
                 .inlines = arena_new(arena, graph->profile->inlines.count, sizeof(bool))};
}

static void find_hosts(Arena *arena, Scope *scope) {
  const Profile *profile = scope->graph->profile;
  AUTO_ARENA Arena scratch = {0};
  bool *is_host = arena_new(&scratch, profile->functions.count, sizeof *is_host);
  if (memchr(scope->inlines, true, profile->inlines.count)) {
    bool *is_within = arena_new(&scratch, profile->inlines.count, sizeof *is_within);
    for (InlineId id = 1; id < profile->inlines.count; id++)
      is_within[id] = scope->inlines[id] || is_within[profile->inlines.items[id].parent];
    VEC_EACH (location, &profile->locations)
      if (is_within[location->inlined])
        is_host[location->function] = true;
  }
  FunctionId *hosts = arena_new(arena, profile->functions.count, sizeof *hosts);
  scope->hosts.items = hosts;
  for (FunctionId id = 0; id < profile->functions.count; id++)
    if (is_host[id] || scope->functions[id])
      hosts[scope->hosts.count++] = id;
}

Scope scope_of_function(Arena *arena, const Graph *graph, FunctionId id) {
  Scope scope = scope_new(arena, graph);
  scope.functions[id] = true;
  find_hosts(arena, &scope);
  return scope;
}

Scope scope_of_inline(Arena *arena, const Graph *graph, InlineId id) {
  const Profile *profile = graph->profile;
  const Inline *wanted = &profile->inlines.items[id];
  Scope scope = scope_new(arena, graph);
  for (InlineId other = 1; other < profile->inlines.count; other++) {
    const Inline *call = &profile->inlines.items[other];
    scope.inlines[other] =
        call->name == wanted->name && call->file == wanted->file && call->line == wanted->line;
  }
  for (FunctionId other = 1; wanted->file && other < profile->functions.count; other++) {
    const Function *function = &profile->functions.items[other];
    scope.functions[other] = function->name == wanted->name && function->file == wanted->file &&
                             function->line == wanted->line;
  }
  find_hosts(arena, &scope);
  return scope;
}

bool scope_find(Arena *arena, const Graph *graph, Str name, Scope *scope, Error *error) {
  *scope = scope_new(arena, graph);
  Candidates visible = find_visible(arena, graph);
  if (mark_named(scope, visible, name)) {
    find_hosts(arena, scope);
    return true;
  }
  const View *view = graph->view;
  if (view->unhidden) {
    Candidates hidden = {view->hidden_functions, find_inlines_that_ran(arena, view->unhidden)};
    if (mark_named(scope, hidden, name))
      return error_set(
          error, "'%.*s' is hidden in its callers; leave out --hide or --hide-system to see it",
          STR_ARGS(name));
  }
  return fail_with_suggestions(graph, visible, name, error);
}

bool scope_place(const Scope *scope, const Location *location, Placement *placement) {
  const Profile *profile = scope->graph->profile;
  Placement here = {frame_innermost(profile, location), INLINE_NONE};
  bool found = false;
  do {
    if (here.frame.inlined ? scope->inlines[here.frame.inlined]
                           : scope->functions[location->function]) {
      *placement = here;
      found = true;
    }
    here.child = here.frame.inlined;
  } while (frame_step_out(profile, &here.frame));
  return found;
}

typedef struct {
  Grouper grouper;
  const Scope *scope;
} Copies;

static void classify_copies(void *data, const Location *location, GroupIds *groups) {
  Copies *copies = data;
  Placement placement;
  if (!scope_place(copies->scope, location, &placement) || !placement.frame.inlined)
    return;
  if (location->inlined != placement.frame.inlined) // A nameless group takes the self cost.
    grouper_add(&copies->grouper, (MapKey){UINT64_MAX, 0}, groups);
  grouper_add_inlined(&copies->grouper, placement.frame.inlined, groups);
}

RowList scope_rows(Arena *arena, const Scope *scope) {
  const Graph *graph = scope->graph;
  Copies copies = {.grouper = {.graph = graph, .within = scope->hosts}, .scope = scope};
  RowList inlined = {0};
  if (memchr(scope->inlines, true, graph->profile->inlines.count))
    inlined = grouper_measure(arena, &copies.grouper, classify_copies, &copies, COUNT_NO_CALLS);
  grouper_free(&copies.grouper);

  size_t count = inlined.count;
  for (FunctionId id = 0; id < graph->profile->functions.count; id++)
    count += scope->functions[id];
  RowList rows = {arena_new(arena, count, sizeof(Row)), 0};
  for (FunctionId id = 0; id < graph->profile->functions.count; id++)
    if (scope->functions[id])
      rows.items[rows.count++] = row_of_function(graph, id);
  for (size_t i = 0; i < inlined.count; i++)
    if (inlined.items[i].is_inlined)
      rows.items[rows.count++] = inlined.items[i];
  return rows;
}

enum { GROUP_SCOPE, GROUP_INLINED_INTO_IT };

static void classify_whole(void *context, const Location *location, GroupIds *groups) {
  const Scope *scope = context;
  Placement placement;
  if (!scope_place(scope, location, &placement))
    return;
  if (location->inlined ? !scope->inlines[location->inlined]
                        : !scope->functions[location->function])
    VEC_PUSH(groups, GROUP_INLINED_INTO_IT); // The first group takes the self cost.
  VEC_PUSH(groups, GROUP_SCOPE);
}

void scope_measure(Arena *arena, const Scope *scope, Row *row) {
  const Graph *graph = scope->graph;
  GroupCosts costs = groups_measure(arena, graph, scope->hosts, classify_whole, (void *)scope);
  const int64_t *zeroes = values_new(arena, 1, graph->width);
  row->self = costs.count ? costs.items[GROUP_SCOPE].self : zeroes;
  row->inclusive = costs.count ? costs.items[GROUP_SCOPE].inclusive : zeroes;
  row->estimates = costs.count ? costs.items[GROUP_SCOPE].estimates : 0;
}

bool scope_holds(const Scope *scope, LocationId location) {
  Placement placement;
  return location != LOCATION_UNKNOWN &&
         scope_place(scope, &scope->graph->profile->locations.items[location], &placement);
}

const bool *scope_mark_stacks(Arena *arena, const Scope *scope) {
  const Profile *profile = scope->graph->profile;
  bool *marked = arena_new(arena, profile->stacks.count, sizeof *marked);
  for (StackId id = 1; id < profile->stacks.count; id++) {
    const Stack *stack = &profile->stacks.items[id];
    marked[id] = marked[stack->parent] || scope->functions[stack->function] ||
                 scope_holds(scope, stack->site);
  }
  return marked;
}
