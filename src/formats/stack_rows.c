#include "formats/stack_rows.h"

#include "analysis/stack_graph.h"
#include "base/memory.h"
#include "formats/cost_column.h"
#include "formats/graph_rows.h"
#include "symbols/foreign_names.h"
#include "symbols/source_paths.h"

typedef struct {
  StringId name, full_name;
} NameIds;

// A stack's first child, and its first row of costs plus one. Most stacks have
// only one of each, so these spare most look-ups in a map.
typedef struct {
  StackId first_child;
  uint32_t first_cost;
} StackLinks;

// With a location's id, it stands for the function that the location has yet to get.
#define AWAITED_FUNCTION (UINT32_C(1) << 31)

struct StackRows {
  Profile *profile;
  GraphRows graph;
  Map events, objects, parts, threads, named_functions;
  Map name_ids, inlined_functions, inlines, later_children, later_costs;
  VEC(NameIds) names;
  VEC(StackLinks) links;
  VEC(uint32_t) thread_counts; // By part.
  VEC(CostColumn) columns;     // By event, and apart, so that events can come late.
  int64_t calls;
  bool awaits_functions;
};

StackRows *stack_rows_new(Profile *profile) {
  StackRows *rows = memory_new(1, sizeof *rows);
  rows->profile = rows->graph.profile = profile;
  VEC_RESIZE(&rows->links, 1);
  return rows;
}

void stack_rows_free(StackRows *rows) {
  if (!rows)
    return;
  Map *maps[] = {&rows->events,
                 &rows->objects,
                 &rows->parts,
                 &rows->threads,
                 &rows->named_functions,
                 &rows->name_ids,
                 &rows->inlined_functions,
                 &rows->inlines,
                 &rows->later_children,
                 &rows->later_costs};
  for (size_t i = 0; i < COUNT_OF(maps); i++)
    map_free(maps[i]);
  graph_rows_free(&rows->graph);
  VEC_EACH (column, &rows->columns)
    VEC_FREE(&column->values);
  VEC_FREE(&rows->columns);
  VEC_FREE(&rows->names);
  VEC_FREE(&rows->links);
  VEC_FREE(&rows->thread_counts);
  free(rows);
}

void stack_rows_free_pointed(StackRows **rows) {
  stack_rows_free(*rows);
}

static StringId intern(StackRows *rows, Str text) {
  return text.size ? profile_intern(rows->profile, text) : STRING_EMPTY;
}

bool stack_rows_event(StackRows *rows, Str name, Str unit, EventId *event, Error *error) {
  StringId name_id = intern(rows, name);
  uint32_t *id = map_slot(&rows->events, (MapKey){name_id, 0});
  if (*id == MAP_ABSENT) {
    if (rows->columns.count == PROFILE_EVENT_LIMIT)
      return error_set(error, "there are more events than the limit of 1,024");
    VEC_PUSH(&rows->profile->events, (Event){.name = name_id, .unit = intern(rows, unit)});
    *id = (EventId)VEC_PUSH(&rows->columns, (CostColumn){0});
  }
  *event = *id;
  return true;
}

static bool fail_overflow(const StackRows *rows, EventId event, Error *error) {
  return error_set(error, "the total cost in %s overflows 64 bits",
                   profile_string(rows->profile, rows->profile->events.items[event].name).data);
}

bool stack_rows_raise_decimals(StackRows *rows, EventId event, uint32_t decimals, Error *error) {
  uint32_t *known = &rows->profile->events.items[event].decimals;
  for (; *known < decimals; ++*known)
    if (!cost_column_add_decimal(&rows->columns.items[event]))
      return fail_overflow(rows, event, error);
  return true;
}

ObjectId stack_rows_object(StackRows *rows, Str path, Str build_id) {
  if (!path.size)
    return OBJECT_UNKNOWN;
  Object object = {.path = intern(rows, path), .build_id = intern(rows, build_id)};
  uint32_t *id = map_slot(&rows->objects, (MapKey){object.path, object.build_id});
  if (*id == MAP_ABSENT) {
    const char *text = profile_string(rows->profile, object.path).data;
    if (path_is_system(text) || str_starts_with(path, STR("[kernel")) ||
        str_equal(path, STR("[vdso]")))
      object.flags = OBJECT_IS_SYSTEM;
    *id = (ObjectId)VEC_PUSH(&rows->profile->objects, object);
  }
  return *id;
}

PartId stack_rows_part(StackRows *rows, uint32_t process_id, Str command) {
  uint32_t *id = map_slot(&rows->parts, (MapKey){process_id, 0});
  if (*id == MAP_ABSENT)
    *id = (PartId)VEC_PUSH(&rows->profile->parts, (Part){.process_id = process_id});
  Part *part = &rows->profile->parts.items[*id];
  if (!part->command)
    part->command = intern(rows, command);
  return *id;
}

ThreadId stack_rows_thread(StackRows *rows, PartId part, uint64_t key, Str name) {
  uint32_t *id = map_slot(&rows->threads, (MapKey){part, key});
  if (*id == MAP_ABSENT) {
    if (part >= rows->thread_counts.count)
      VEC_RESIZE(&rows->thread_counts, (size_t)part + 1);
    Thread added = {.part = part, .number = ++rows->thread_counts.items[part]};
    *id = (ThreadId)VEC_PUSH(&rows->profile->threads, added);
  }
  Thread *thread = &rows->profile->threads.items[*id];
  if (name.size && !str_equal(name, profile_string(rows->profile, thread->name)))
    thread->name = intern(rows, name);
  return *id;
}

ThreadId stack_rows_only_thread(StackRows *rows) {
  ThreadId thread = stack_rows_thread(rows, stack_rows_part(rows, 0, STR("")), 0, STR(""));
  rows->profile->threads.items[thread].number = 0;
  return thread;
}

static NameIds names_of(StackRows *rows, const NamedFrame *frame) {
  StringId given = intern(rows, frame->name.size ? frame->name : STR("[unknown]"));
  uint32_t *id = map_slot(&rows->name_ids, (MapKey){given, 0});
  if (*id == MAP_ABSENT) {
    AUTO_ARENA Arena arena = {0};
    FunctionNames names = foreign_names(&arena, profile_string(rows->profile, given));
    NameIds ids = {intern(rows, names.name), intern(rows, names.full_name)};
    *id = (uint32_t)VEC_PUSH(&rows->names, ids);
  }
  return rows->names.items[*id];
}

FunctionId stack_rows_function(StackRows *rows, const NamedFrame *frame) {
  NameIds names = names_of(rows, frame);
  Function function = {.name = names.name,
                       .full_name = names.full_name,
                       .object = frame->object,
                       .file = intern(rows, frame->defined_file),
                       .line = frame->defined_line};
  MapKey key = {map_pack(function.full_name, function.object),
                map_pack(function.file, function.line)};
  uint32_t *id = map_slot(&rows->named_functions, key);
  if (*id == MAP_ABSENT)
    *id = (FunctionId)VEC_PUSH(&rows->profile->functions, function);
  return *id;
}

static InlineId find_inline(StackRows *rows, const Location *outer, const NamedFrame *frame) {
  NameIds names = names_of(rows, frame);
  Inline call = {.parent = outer->inlined,
                 .name = names.name,
                 .full_name = names.full_name,
                 .file = intern(rows, frame->defined_file),
                 .line = frame->defined_line,
                 .call_file = outer->file,
                 .call_line = outer->line};
  MapKey defined = {map_pack(call.full_name, outer->function), map_pack(call.file, call.line)};
  uint32_t *function = map_slot(&rows->inlined_functions, defined);
  if (*function == MAP_ABSENT)
    *function = (uint32_t)rows->inlined_functions.count;
  MapKey key = {map_pack(*function, call.parent), map_pack(call.call_file, call.call_line)};
  uint32_t *id = map_slot(&rows->inlines, key);
  if (*id == MAP_ABSENT)
    *id = (InlineId)VEC_PUSH(&rows->profile->inlines, call);
  return *id;
}

LocationId stack_rows_locate(StackRows *rows, LocationId outer, const NamedFrame *frame) {
  Location location = {
      .address = frame->address, .file = intern(rows, frame->file), .line = frame->line};
  if (frame->is_inlined && outer != LOCATION_UNKNOWN) {
    const Location *holder = &rows->profile->locations.items[outer];
    location.address = holder->address;
    location.function = holder->function;
    location.inlined = find_inline(rows, holder, frame);
  } else {
    location.function = stack_rows_function(rows, frame);
  }
  return graph_rows_location(&rows->graph, location);
}

bool stack_rows_check_depth(size_t depth, Error *error) {
  return depth <= STACK_DEPTH_LIMIT ||
         error_set(error, "a stack is deeper than the limit of 1,000,000 frames");
}

static bool deepen(StackPlace *place, Error *error) {
  return stack_rows_check_depth(++place->depth, error);
}

static StackId add_stack(StackRows *rows, Stack stack) {
  VEC_PUSH(&rows->links, (StackLinks){0});
  return (StackId)VEC_PUSH(&rows->profile->stacks, stack);
}

static StackId find_stack(StackRows *rows, Stack stack) {
  StackId first = rows->links.items[stack.parent].first_child;
  if (first == STACK_EMPTY) {
    first = add_stack(rows, stack);
    return rows->links.items[stack.parent].first_child = first;
  }
  const Stack *known = &rows->profile->stacks.items[first];
  if (known->function == stack.function && known->site == stack.site)
    return first;
  MapKey key = {map_pack(stack.parent, stack.function), stack.site};
  uint32_t *id = map_slot(&rows->later_children, key);
  if (*id == MAP_ABSENT)
    *id = add_stack(rows, stack);
  return *id;
}

void stack_rows_await_functions(StackRows *rows) {
  rows->awaits_functions = true;
}

bool stack_rows_enter(StackRows *rows, StackPlace *place, LocationId location, Error *error) {
  if (!deepen(place, error))
    return false;
  // A call from LOCATION_UNKNOWN would be taken for the start of a stack.
  if (location == LOCATION_UNKNOWN)
    location = stack_rows_locate(rows, LOCATION_UNKNOWN, &(NamedFrame){0});
  FunctionId function = rows->profile->locations.items[location].function;
  if (function == FUNCTION_UNKNOWN && rows->awaits_functions)
    function = AWAITED_FUNCTION | location;
  place->stack = find_stack(rows, (Stack){place->stack, function, place->location, 0});
  place->location = location;
  return true;
}

bool stack_rows_push(StackRows *rows, StackPlace *place, const NamedFrame *frame, Error *error) {
  LocationId location = stack_rows_locate(rows, place->location, frame);
  if (!frame->is_inlined || place->location == LOCATION_UNKNOWN)
    return stack_rows_enter(rows, place, location, error);
  place->location = location;
  return deepen(place, error);
}

uint32_t stack_rows_cost(StackRows *rows, ThreadId thread, StackPlace place) {
  __auto_type costs = &rows->profile->stack_costs;
  StackCost cost = {.thread = thread, .stack = place.stack, .location = place.location};
  uint32_t *first = &rows->links.items[place.stack].first_cost;
  if (!*first)
    *first = (uint32_t)VEC_PUSH(costs, cost) + 1;
  const StackCost *known = &costs->items[*first - 1];
  if (known->thread == thread && known->location == place.location)
    return *first - 1;
  MapKey key = {map_pack(place.stack, place.location), thread};
  uint32_t *row = map_slot(&rows->later_costs, key);
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(costs, cost);
  return *row;
}

bool stack_rows_add(StackRows *rows, uint32_t cost, EventId event, int64_t value, Error *error) {
  return cost_column_add(&rows->columns.items[event], cost, value) ||
         fail_overflow(rows, event, error);
}

bool stack_rows_add_calls(StackRows *rows, uint32_t cost, int64_t calls, Error *error) {
  if (calls < 0)
    return error_set(error, "a number of calls is negative");
  if (__builtin_add_overflow(rows->calls, calls, &rows->calls))
    return error_set(error, "the total number of calls overflows 64 bits");
  rows->profile->stack_costs.items[cost].calls += calls;
  rows->profile->flags |= PROFILE_HAS_CALL_COUNTS;
  return true;
}

static size_t find_flat_cost(void *graph, Cost cost) {
  return graph_rows_cost(graph, cost);
}

static size_t find_call(void *graph, ThreadId thread, LocationId site, FunctionId callee) {
  return graph_rows_call(graph, thread, site, callee);
}

void stack_rows_finish(StackRows *rows) {
  Profile *profile = rows->profile;
  map_free(&rows->later_children);
  map_free(&rows->later_costs);
  VEC_EACH (stack, &profile->stacks)
    if (stack->function & AWAITED_FUNCTION)
      stack->function = profile->locations.items[stack->function & ~AWAITED_FUNCTION].function;
  VEC_RESIZE(&profile->stack_values, profile->stack_costs.count * profile->events.count);
  for (EventId event = 0; event < rows->columns.count; event++) {
    Values *values = &rows->columns.items[event].values;
    for (size_t row = 0; row < values->count; row++)
      profile_stack_values(profile, row)[event] = values->items[row];
    VEC_FREE(values);
  }
  stack_graph_derive(profile, (RowFinder){&rows->graph, find_flat_cost, find_call});
}
