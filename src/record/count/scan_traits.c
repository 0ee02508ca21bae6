#include "record/count/scan_traits.h"

#include "base/map.h"
#include "symbols/operations.h"

// Where a value comes from. An operation's result has the last of its sources' origins.
typedef enum {
  ORIGIN_FIXED,   // The same in every round.
  ORIGIN_VARYING, // Such as an index.
  ORIGIN_ANSWER,  // Of a function that changes nothing.
  ORIGIN_ELEMENT, // Loaded from an address that varies.
  ORIGIN_DERIVED, // Computed from one of the last two and something else.
  ORIGIN_MIXED,   // Computed from two of them.
  ORIGIN_CARRIED, // Derived or mixed in the round before.
} Origin;

// What runs in fewer than this part of the rounds does not say what the loop is for.
enum { USUAL_PART = 8 };

// An iterator's step in unoptimised code writes too, but is no longer than this.
enum { LONGEST_STEP = 40 };

typedef struct {
  const Graph *graph;
  const Profile *profile;
  LoopFinder *finder;
  const Loop *loop;
  Map origins;  // By holder. Those that the loop never writes are absent.
  bool has_key; // The flags come from comparing an element with a fixed value that is no constant.
  uint32_t traits;
  bool accumulates, pairs, has_bound, has_key_test, has_answer_test, has_data_test;
  uint32_t test_count;
} Tracer;

static Origin origin_of(const Tracer *tracer, Holder holder) {
  uint32_t origin = map_get(&tracer->origins, (MapKey){holder, 0});
  return origin == MAP_ABSENT ? ORIGIN_FIXED : origin;
}

static void set_origin(Tracer *tracer, Holder holder, Origin origin) {
  *map_slot(&tracer->origins, (MapKey){holder, 0}) = origin;
}

static Origin later(Origin a, Origin b) {
  return a > b ? a : b;
}

static bool computes(InstructionClass class, const Operation *operation) {
  return class == INSTRUCTION_DIVISION || class == INSTRUCTION_SCALAR_DIVISION ||
         class == INSTRUCTION_VECTOR_DIVISION ||
         (operation->multiplies &&
          (class == INSTRUCTION_SCALAR_FLOAT || class == INSTRUCTION_VECTOR_FLOAT));
}

static uint32_t own_traits(const Profile *profile, LocationId id, const Operation *operation) {
  return (operation->loads ? SCAN_READS : 0) | (operation->stores ? SCAN_WRITES : 0) |
         (computes(profile->locations.items[id].instruction_class, operation) ? SCAN_COMPUTES : 0);
}

// Of its own instructions, as far as they usually run.
static uint32_t function_traits(const Tracer *tracer, FunctionId function) {
  const Profile *profile = tracer->profile;
  Operations code = operations_of(profile, function);
  uint32_t traits = 0;
  BUCKET_EACH (row, &graph_index(tracer->graph)->costs, function) {
    LocationId id = profile->costs.items[*row].location;
    if (*profile_cost_values(profile, *row) < tracer->graph->calls[function] / USUAL_PART)
      continue;
    Operation operation = operation_at(&code, profile->locations.items[id].address);
    traits |= own_traits(profile, id, &operation);
  }
  return traits;
}

static Origin follow_call(Tracer *tracer, LocationId site, bool is_usual) {
  const Graph *graph = tracer->graph;
  Origin origin = ORIGIN_ANSWER;
  BUCKET_EACH (row, &graph_index(graph)->links.edges_from, tracer->loop->function) {
    const Call *call = &tracer->profile->calls.items[*row];
    if (call->site != site || call->count < tracer->loop->iterations / USUAL_PART / USUAL_PART)
      continue;
    uint32_t traits = function_traits(tracer, call->callee);
    origin = traits & SCAN_WRITES ? ORIGIN_VARYING : origin;
    if (*graph_call_values(graph, *row) / LONGEST_STEP <= call->count)
      traits &= ~(uint32_t)SCAN_WRITES;
    tracer->traits |= is_usual ? traits | SCAN_READS : 0;
  }
  return origin;
}

static bool holds(const Tracer *tracer, LocationId location) {
  return loop_holds(tracer->loop, loop_at(tracer->finder, location));
}

typedef enum { STAYS, COULD_LEAVE, LEFT } Branching;

// A way that was never taken may well lead out, and one taken once in each run may set a flag.
static Branching branching(const Tracer *tracer, const LoopMember *member) {
  int64_t taken = 0;
  BUCKET_EACH (row, &graph_index(tracer->graph)->jumps, tracer->loop->function) {
    const Jump *jump = &tracer->profile->jumps.items[*row];
    if (jump->from == member->location && !holds(tracer, jump->to))
      return LEFT;
    taken += jump->from == member->location ? jump->taken : 0;
  }
  if (taken < member->runs && !holds(tracer, member->location + 1))
    return LEFT;
  int64_t rarer = taken < member->runs - taken ? taken : member->runs - taken;
  return rarer <= tracer->loop->entries ? COULD_LEAVE : STAYS;
}

static void follow_test(Tracer *tracer, const LoopMember *member, bool is_for_equality) {
  Origin origin = origin_of(tracer, HOLDER_FLAGS);
  Branching way = branching(tracer, member);
  bool is_of_data = origin >= ORIGIN_ANSWER;
  // Checks of bounds and of overflow never fail, and are no tests for equality.
  if (origin == ORIGIN_FIXED || way == STAYS || (way != LEFT && is_of_data && !is_for_equality))
    return;
  tracer->test_count++;
  tracer->has_bound |= !is_of_data;
  tracer->has_key_test |= tracer->has_key;
  tracer->has_answer_test |= origin == ORIGIN_ANSWER;
  tracer->has_data_test |= is_of_data && way == LEFT;
}

static Origin follow_sources(Tracer *tracer, const Operation *operation) {
  Origin base = origin_of(tracer, operation->base), index = origin_of(tracer, operation->index);
  bool loads_element = operation->loads && later(base, index) != ORIGIN_FIXED;
  // A state machine's table is indexed by two things that it has read.
  tracer->accumulates |= operation->loads && (later(base, index) == ORIGIN_MIXED ||
                                              (base >= ORIGIN_ELEMENT && index >= ORIGIN_ELEMENT));
  Origin origin = loads_element ? ORIGIN_ELEMENT : ORIGIN_FIXED;
  bool has_fixed = operation->loads && !loads_element;
  uint32_t data_count = loads_element;
  for (uint32_t i = 0; i < operation->source_count; i++) {
    Origin source = origin_of(tracer, operation->sources[i]);
    has_fixed |= source == ORIGIN_FIXED;
    data_count += source >= ORIGIN_ELEMENT;
    tracer->accumulates |= source == ORIGIN_CARRIED;
    origin = later(origin, source == ORIGIN_CARRIED ? ORIGIN_DERIVED : source);
  }
  if (operation->kind == OPERATION_COMPARE) {
    tracer->has_key = has_fixed && origin >= ORIGIN_ELEMENT;
    return origin;
  }
  // What pairs each element with a variable has a new result in each run, as in a loop over pairs.
  tracer->pairs |=
      (operation->multiplies || operation->subtracts) && has_fixed && origin == ORIGIN_ELEMENT;
  if (data_count > 1)
    return ORIGIN_MIXED;
  bool combines = operation->source_count + operation->loads > 1;
  return combines && origin >= ORIGIN_ANSWER ? later(origin, ORIGIN_DERIVED) : origin;
}

static bool has_only_data(const Tracer *tracer, const Operation *operation) {
  bool is_data = operation->source_count && !operation->has_constant;
  for (uint32_t i = 0; i < operation->source_count; i++)
    is_data &= origin_of(tracer, operation->sources[i]) >= ORIGIN_ELEMENT;
  return is_data;
}

static void follow(Tracer *tracer, const LoopMember *member, const Operation *operation) {
  bool is_usual = member->runs >= tracer->loop->iterations / USUAL_PART;
  if (operation->kind == OPERATION_BRANCH) {
    follow_test(tracer, member, operation->is_for_equality);
    return;
  }
  // A counter behind a pointer is a variable like any other.
  bool stores_element = operation->stores && (origin_of(tracer, operation->base) != ORIGIN_FIXED ||
                                              origin_of(tracer, operation->index) != ORIGIN_FIXED);
  if (is_usual)
    tracer->traits |= own_traits(tracer->profile, member->location, operation) &
                      ~(uint32_t)(stores_element ? 0 : SCAN_WRITES);
  bool multiplies_data = operation->multiplies && has_only_data(tracer, operation);
  Origin origin = operation->kind == OPERATION_CALL
                      ? follow_call(tracer, member->location, is_usual)
                      : follow_sources(tracer, operation);
  if (member->loop != tracer->loop)
    origin = later(origin, ORIGIN_VARYING);
  if (is_usual && multiplies_data)
    tracer->traits |= SCAN_COMPUTES;
  if (is_usual && stores_element && (operation->loads || origin >= ORIGIN_DERIVED))
    tracer->traits |= SCAN_COMPUTES;
  for (uint32_t i = 0; i < operation->result_count; i++) {
    tracer->has_key &=
        operation->results[i] != HOLDER_FLAGS || operation->kind == OPERATION_COMPARE;
    set_origin(tracer, operation->results[i], origin);
  }
}

typedef struct {
  const LoopMember *member;
  Operation operation;
} Step;

typedef VEC(Step) Steps;

// From the header on, and round to it.
static Steps read_steps(const Tracer *tracer) {
  const Loops *loops = loops_of(tracer->finder, tracer->loop->function);
  Operations code = operations_of(tracer->profile, tracer->loop->function);
  size_t header = 0;
  while (header < loops->member_count && loops->members[header].location != tracer->loop->header)
    header++;
  Steps steps = {0};
  for (size_t i = 0; i < loops->member_count; i++) {
    const LoopMember *member = &loops->members[(header + i) % loops->member_count];
    uint64_t address = tracer->profile->locations.items[member->location].address;
    if (loop_holds(tracer->loop, member->loop))
      VEC_PUSH(&steps, (Step){member, operation_at(&code, address)});
  }
  return steps;
}

static void follow_round(Tracer *tracer, const Steps *steps) {
  VEC_EACH (step, steps) {
    for (uint32_t i = 0; i < step->operation.result_count; i++) {
      Origin origin = origin_of(tracer, step->operation.results[i]);
      set_origin(tracer, step->operation.results[i],
                 origin >= ORIGIN_DERIVED ? ORIGIN_CARRIED : later(origin, ORIGIN_VARYING));
    }
  }
  tracer->test_count = 0;
  tracer->has_bound = tracer->has_key_test = tracer->has_answer_test = false;
  VEC_EACH (step, steps)
    follow(tracer, step->member, &step->operation);
}

uint32_t scan_traits(const Graph *graph, LoopFinder *finder, const Loop *loop) {
  Tracer tracer = {graph, graph->profile, finder, loop, .traits = 0};
  AUTO_VEC Steps steps = read_steps(&tracer);
  // The second round sees what the first carries over.
  follow_round(&tracer, &steps);
  follow_round(&tracer, &steps);
  map_free(&tracer.origins);
  if (tracer.pairs && tracer.accumulates)
    tracer.traits |= SCAN_COMPUTES;
  if (tracer.traits != SCAN_READS || tracer.accumulates)
    return tracer.traits;
  if (tracer.has_key_test || (tracer.has_answer_test && tracer.test_count > 1) ||
      (tracer.has_data_test && tracer.has_bound))
    return SCAN_READS | SCAN_SEARCHES;
  return SCAN_READS | (tracer.has_data_test ? SCAN_SEEKS_END : 0);
}

bool scan_has_call_in_condition(const Graph *graph, LoopFinder *finder, LocationId site) {
  enum { LONGEST_CONDITION = 12 };
  const Profile *profile = graph->profile;
  Tracer tracer = {graph, profile, finder, loop_at(finder, site), .traits = 0};
  if (!tracer.loop)
    return false;
  const Loops *loops = loops_of(finder, tracer.loop->function);
  const LoopMember *member = loops->members, *end = member + loops->member_count;
  while (member < end && member->location != site)
    member++;
  Operations code = operations_of(profile, tracer.loop->function);
  bool decides = false;
  for (; member < end && member->location - site <= LONGEST_CONDITION; member++) {
    Operation operation = operation_at(&code, profile->locations.items[member->location].address);
    if (operation.kind == OPERATION_BRANCH) {
      decides =
          origin_of(&tracer, HOLDER_FLAGS) != ORIGIN_FIXED && branching(&tracer, member) == LEFT;
      break;
    }
    Origin origin = member->location == site ? ORIGIN_ANSWER : follow_sources(&tracer, &operation);
    for (uint32_t i = 0; i < operation.result_count; i++)
      set_origin(&tracer, operation.results[i], origin);
  }
  map_free(&tracer.origins);
  return decides;
}
