#include "query/diff/joined.h"

#include "base/hash.h"
#include "query/names.h"

#define BASE_MARK "(base) "

typedef struct {
  Comparison *comparison;
  Profile *into;
  size_t width; // Of one side.
  Map inline_ids, location_ids;
  Map definitions; // The new profile's inlined functions, by file and full name or name.

  // Of the side that is being added. The rest give the joined id of each of its own.
  Side side;
  const Graph *graph;
  const PairId *functions;
  ObjectId *objects[SIDE_COUNT];
  InlineId *inlines;
  LocationId *locations;
} Joiner;

Str joined_base_path(Arena *arena, Str path) {
  Str name = name_of_path(path);
  return str_format(arena, "%.*s" BASE_MARK "%.*s", (int)(path.size - name.size), path.data,
                    STR_ARGS(name));
}

Str joined_new_path(Arena *arena, Str path) {
  Str name = name_of_path(path), mark = STR(BASE_MARK);
  if (!str_starts_with(name, mark))
    return path;
  return str_format(arena, "%.*s%.*s", (int)(path.size - name.size), path.data,
                    (int)(name.size - mark.size), name.data + mark.size);
}

static const Profile *side_profile(const Joiner *joiner, Side side) {
  return joiner->comparison->graphs[side]->profile;
}

static StringId copy_string(Joiner *joiner, Side side, StringId id) {
  return profile_intern(joiner->into, profile_string(side_profile(joiner, side), id));
}

// A file that only the base has needs no mark.
static StringId base_file(Joiner *joiner, StringId file) {
  StringId partner = joiner->comparison->pairing.files.partners[SIDE_BASE][file];
  if (partner == UNPAIRED || !file)
    return copy_string(joiner, SIDE_BASE, file);
  AUTO_ARENA Arena scratch = {0};
  return profile_intern(
      joiner->into,
      joined_base_path(&scratch, profile_string(side_profile(joiner, SIDE_NEW), partner)));
}

static void move(Joiner *joiner, Side side, FunctionId host, StringId *file, uint32_t *line) {
  bool is_in_new = side == SIDE_NEW || pairing_move(&joiner->comparison->pairing, host, file, line);
  *file = is_in_new ? copy_string(joiner, SIDE_NEW, *file) : base_file(joiner, *file);
}

static void add_events(Joiner *joiner) {
  for (size_t i = 0; i < 2 * joiner->width; i++) {
    const CommonEvent *common = &joiner->comparison->events.items[i % joiner->width];
    Event event = side_profile(joiner, SIDE_NEW)->events.items[common->ids[SIDE_NEW]];
    Str name = str_format(joiner->comparison->arena, "%s%.*s", i < joiner->width ? "" : BASE_MARK,
                          STR_ARGS(common->name));
    VEC_PUSH(&joiner->into->events,
             (Event){profile_intern(joiner->into, name), profile_intern(joiner->into, common->unit),
                     copy_string(joiner, SIDE_NEW, event.description), common->decimals,
                     copy_string(joiner, SIDE_NEW, event.formula)});
  }
}

static void add_objects(Joiner *joiner, Side side) {
  const Profile *from = side_profile(joiner, side);
  const uint32_t *partners = joiner->comparison->pairing.objects.partners[side];
  ObjectId *ids = arena_new(joiner->comparison->arena, from->objects.count, sizeof *ids);
  for (ObjectId id = 1; id < from->objects.count; id++) {
    const Object *object = &from->objects.items[id];
    if (side == SIDE_BASE && partners[id] != UNPAIRED)
      ids[id] = joiner->objects[SIDE_NEW][partners[id]];
    else
      ids[id] = (ObjectId)VEC_PUSH(
          &joiner->into->objects,
          (Object){copy_string(joiner, side, object->path),
                   .debug_advice = copy_string(joiner, side, object->debug_advice), object->flags});
  }
  joiner->objects[side] = ids;
}

static void add_functions(Joiner *joiner) {
  const Comparison *comparison = joiner->comparison;
  for (PairId id = 1; id < comparison->pairing.pair_count; id++) {
    const FunctionId *firsts = comparison->pairing.pairs[id].first;
    Side side = firsts[SIDE_NEW] == UNPAIRED ? SIDE_BASE : SIDE_NEW;
    Function function = side_profile(joiner, side)->functions.items[firsts[side]];
    const Row *row = change_row(&comparison->functions[id]);
    function.name =
        row ? profile_intern(joiner->into, row->name) : copy_string(joiner, side, function.name);
    function.full_name = row ? profile_intern(joiner->into, row->full_name) : function.name;
    function.address = 0;
    function.object = joiner->objects[side][function.object];
    move(joiner, side, firsts[side], &function.file, &function.line);
    VEC_PUSH(&joiner->into->functions, function);
  }
}

static void note_definition(Joiner *joiner, InlineId id) {
  const Inline *all = joiner->into->inlines.items, *call = &all[id];
  *map_slot(&joiner->definitions, (MapKey){call->full_name, map_pack(call->file, 0)}) = id;
  uint32_t *named = map_slot(&joiner->definitions, (MapKey){call->name, map_pack(call->file, 1)});
  bool is_alone = *named == MAP_ABSENT || (*named && all[*named].full_name == call->full_name);
  *named = is_alone ? id : INLINE_NONE;
}

// Copies of one function are known by its definition, which may have been edited.
static void take_definition(Joiner *joiner, Inline *call) {
  StringId file = joiner->comparison->pairing.files.partners[SIDE_BASE][call->file];
  file = file == UNPAIRED ? 0 : copy_string(joiner, SIDE_NEW, file);
  uint32_t id = map_get(&joiner->definitions, (MapKey){call->full_name, map_pack(file, 0)});
  if (id == MAP_ABSENT)
    id = map_get(&joiner->definitions, (MapKey){call->name, map_pack(file, 1)});
  if (id == MAP_ABSENT || id == INLINE_NONE) {
    move(joiner, SIDE_BASE, FUNCTION_UNKNOWN, &call->file, &call->line);
    return;
  }
  const Inline *partner = &joiner->into->inlines.items[id];
  call->full_name = partner->full_name;
  call->file = partner->file;
  call->line = partner->line;
}

static void add_inlines(Joiner *joiner) {
  const Profile *from = joiner->graph->profile;
  Profile *into = joiner->into;
  joiner->inlines = arena_new(joiner->comparison->arena, from->inlines.count, sizeof(InlineId));
  for (InlineId id = 1; id < from->inlines.count; id++) {
    Inline call = from->inlines.items[id];
    call.parent = joiner->inlines[call.parent];
    call.name = copy_string(joiner, joiner->side, call.name);
    call.full_name = copy_string(joiner, joiner->side, call.full_name);
    if (joiner->side == SIDE_BASE)
      take_definition(joiner, &call);
    else
      call.file = copy_string(joiner, SIDE_NEW, call.file);
    move(joiner, joiner->side, FUNCTION_UNKNOWN, &call.call_file, &call.call_line);
    uint64_t names = hash_word(map_pack(call.name, call.full_name));
    uint32_t *known =
        map_slot(&joiner->inline_ids,
                 (MapKey){names + call.parent, map_pack(call.call_file, call.call_line)});
    if (*known == MAP_ABSENT)
      *known = (InlineId)VEC_PUSH(&into->inlines, call);
    joiner->inlines[id] = *known;
    if (joiner->side == SIDE_NEW)
      note_definition(joiner, *known);
  }
}

static void add_locations(Joiner *joiner) {
  const Profile *from = joiner->graph->profile;
  joiner->locations =
      arena_new(joiner->comparison->arena, from->locations.count, sizeof(LocationId));
  for (LocationId id = 1; id < from->locations.count; id++) {
    const Location *given = &from->locations.items[id];
    if (id > 1 && location_has_same_position(given, given - 1)) {
      joiner->locations[id] = joiner->locations[id - 1];
      continue;
    }
    Location place = {.function = joiner->functions[given->function],
                      given->file,
                      given->line,
                      joiner->inlines[given->inlined]};
    move(joiner, joiner->side, given->function, &place.file, &place.line);
    uint32_t *known =
        map_slot(&joiner->location_ids, (MapKey){map_pack(place.function, place.inlined),
                                                 map_pack(place.file, place.line)});
    if (*known == MAP_ABSENT)
      *known = (LocationId)VEC_PUSH(&joiner->into->locations, place);
    joiner->locations[id] = *known;
  }
}

// Returns the side's half of the joined row.
static int64_t *copy_values(const Joiner *joiner, int64_t *row, const int64_t *values) {
  int64_t *half = row + (joiner->side == SIDE_BASE ? joiner->width : 0);
  for (size_t i = 0; i < joiner->width; i++)
    half[i] = value_sum(half[i], values[joiner->comparison->events.items[i].ids[joiner->side]]);
  return half;
}

// The row of a location's cost is the location's id.
static void add_costs(Joiner *joiner) {
  const Profile *from = joiner->graph->profile;
  Profile *into = joiner->into;
  while (into->costs.count < into->locations.count)
    profile_add_cost(into, (Cost){.location = (LocationId)into->costs.count});
  for (size_t row = 0; row < from->costs.count; row++)
    copy_values(joiner,
                profile_cost_values(into, joiner->locations[from->costs.items[row].location]),
                profile_cost_values(from, row));
}

static bool is_between_clones(const Joiner *joiner, FunctionId caller, FunctionId callee) {
  return caller != callee && joiner->functions[caller] == joiner->functions[callee];
}

// The calls into a pair must add up to its inclusive cost. They are too little where an import has
// no root call, and too much where one symbol of a family leads to another.
static void fit_calls(Joiner *joiner, size_t first_row) {
  Profile *into = joiner->into;
  size_t width = into->events.count, offset = joiner->side == SIDE_BASE ? joiner->width : 0;
  AUTO_ARENA Arena scratch = {0};
  int64_t *given = values_new(&scratch, into->functions.count, width);
  int64_t *due = values_new(&scratch, into->functions.count, width);
  for (size_t row = first_row; row < into->calls.count; row++)
    values_add(given + into->calls.items[row].callee * width, profile_call_values(into, row),
               width);
  for (PairId id = 0; id < into->functions.count; id++)
    if (joiner->comparison->functions[id].rows[joiner->side])
      copy_values(joiner, due + id * width,
                  joiner->comparison->functions[id].rows[joiner->side]->inclusive);
  for (size_t row = first_row; row < into->calls.count; row++)
    for (size_t event = offset; event < offset + joiner->width; event++) {
      size_t at = into->calls.items[row].callee * width + event;
      int64_t *value = &profile_call_values(into, row)[event], whole = *value;
      if (given[at] > due[at] && due[at] >= 0 && whole > 0)
        *value = (int64_t)((__int128)whole * due[at] / given[at]);
      given[at] = value_difference(given[at], whole);
      due[at] = value_difference(due[at], *value);
    }
  for (PairId id = 0; id < into->functions.count; id++)
    if (!values_are_zero(due + id * width, width))
      values_add(profile_add_call(into, (Call){.callee = id}), due + id * width, width);
}

static void add_calls(Joiner *joiner) {
  const Profile *from = joiner->graph->profile;
  size_t first_row = joiner->into->calls.count;
  for (size_t row = 0; row < from->calls.count; row++) {
    Call call = from->calls.items[row];
    bool recurses =
        pairing_is_inner_level(profile_string(from, from->functions.items[call.callee].name));
    if (!recurses && is_between_clones(joiner, call_caller(from, &call), call.callee))
      continue;
    call.recursive_count = recurses ? call.count : call.recursive_count;
    if (joiner->side == SIDE_BASE)
      call.count = call.recursive_count = 0;
    Call joined = {call.count, call.recursive_count, .site = joiner->locations[call.site],
                   joiner->functions[call.callee]};
    int64_t *values = profile_add_call(joiner->into, joined);
    if (!recurses)
      copy_values(joiner, values, graph_call_values(joiner->graph, row));
  }
  if (side_profile(joiner, SIDE_BASE)->calls.count || side_profile(joiner, SIDE_NEW)->calls.count)
    fit_calls(joiner, first_row);
}

static void add_stacks(Joiner *joiner) {
  const Profile *from = joiner->graph->profile;
  StackId *ids = arena_new(joiner->comparison->arena, from->stacks.count, sizeof *ids);
  for (StackId id = 1; id < from->stacks.count; id++) {
    const Stack *frame = &from->stacks.items[id];
    if (frame->parent &&
        is_between_clones(joiner, from->stacks.items[frame->parent].function, frame->function))
      ids[id] = ids[frame->parent];
    else
      ids[id] = (StackId)VEC_PUSH(&joiner->into->stacks,
                                  (Stack){ids[frame->parent], joiner->functions[frame->function],
                                          joiner->locations[frame->site], frame->flags});
  }
  for (size_t row = 0; row < from->stack_costs.count; row++) {
    const StackCost *cost = &from->stack_costs.items[row];
    StackCost joined = {joiner->side == SIDE_NEW ? cost->calls : 0, .stack = ids[cost->stack],
                        joiner->locations[cost->location]};
    copy_values(joiner, profile_add_stack_cost(joiner->into, joined),
                profile_stack_values(from, row));
  }
}

static void add_sources(Joiner *joiner) {
  VEC_EACH (source, &joiner->graph->profile->sources) {
    StringId file = joiner->side == SIDE_NEW ? copy_string(joiner, SIDE_NEW, source->file)
                                             : base_file(joiner, source->file);
    VEC_PUSH(&joiner->into->sources,
             (Source){str_copy(&joiner->into->arena, source->text), .file = file});
  }
}

static void warn_of_estimates(const Joiner *joiner) {
  for (FunctionId id = 0; id < joiner->graph->profile->functions.count; id++)
    if (joiner->graph->estimates[id] && graph_has(joiner->graph, id)) {
      profile_warn(joiner->into, "some of the %s profile's costs are estimates, such as %.*s's",
                   joiner->side == SIDE_BASE ? "base" : "new",
                   STR_ARGS(row_of_function(joiner->graph, id).name));
      return;
    }
}

static void add_side(Joiner *joiner, Side side) {
  joiner->side = side;
  joiner->graph = joiner->comparison->graphs[side];
  joiner->functions = joiner->comparison->pairing.pair_of[side];
  add_inlines(joiner);
  add_locations(joiner);
  add_costs(joiner);
  add_calls(joiner);
  if (profile_has_stacks(side_profile(joiner, SIDE_BASE)) &&
      profile_has_stacks(side_profile(joiner, SIDE_NEW)))
    add_stacks(joiner);
  add_sources(joiner);
  warn_of_estimates(joiner);
}

static void add_facts(Joiner *joiner) {
  const Profile *base = side_profile(joiner, SIDE_BASE), *new = side_profile(joiner, SIDE_NEW);
  Profile *into = joiner->into;
  into->creator = copy_string(joiner, SIDE_NEW, new->creator);
  into->method = copy_string(joiner, SIDE_NEW, new->method);
  into->recorded_s = new->recorded_s;
  into->flags = PROFILE_HAS_EXACT_INCLUSIVE | (new->flags &PROFILE_HAS_CALL_COUNTS) |
                ((base->flags | new->flags) & PROFILE_HAS_ESTIMATED_CALLS);
  VEC_PUSH(&into->parts,
           (Part){.command = copy_string(joiner, SIDE_NEW, profile_first_command(new))});
  VEC_PUSH(&into->threads, (Thread){0});
}

static const int64_t *count_base_calls(const Joiner *joiner) {
  if (!(side_profile(joiner, SIDE_BASE)->flags & PROFILE_HAS_CALL_COUNTS))
    return NULL;
  int64_t *calls = values_new(&joiner->into->arena, joiner->into->functions.count, 1);
  for (PairId id = 0; id < joiner->into->functions.count; id++)
    if (joiner->comparison->functions[id].rows[SIDE_BASE])
      calls[id] = joiner->comparison->functions[id].rows[SIDE_BASE]->calls;
  return calls;
}

Profile *joined_new(Comparison *comparison, Base *base) {
  Joiner joiner = {comparison, profile_new(),
                   .width = (size_t)value_min((int64_t)comparison->events.count,
                                              PROFILE_EVENT_LIMIT / SIDE_COUNT)};
  add_facts(&joiner);
  add_events(&joiner);
  add_objects(&joiner, SIDE_NEW);
  add_objects(&joiner, SIDE_BASE);
  add_functions(&joiner);
  add_side(&joiner, SIDE_NEW);
  add_side(&joiner, SIDE_BASE);
  base->calls = count_base_calls(&joiner);
  map_free(&joiner.definitions);
  map_free(&joiner.inline_ids);
  map_free(&joiner.location_ids);
  return joiner.into;
}
