#include "record/count/generated_naming.h"

#include "analysis/values.h"
#include "record/count/tally_stacks.h"
#include "record/count/tally_threads.h"

// What one thread ran in one named range, having jumped there within one provisional function.
typedef struct {
  ThreadId thread;
  FunctionId called, row;
  int64_t costs[EVENT_KIND_COUNT], jumps;
} Visits;

typedef struct {
  Generated *generated;
  GeneratedRows *rows;
  Tally *tally;
  VEC(JitQuery) queries;
  Map query_ids, named, visit_ids, first_entries;
  VEC(Visits) visits;
  bool is_estimated;
} Naming;

static TallyPlace entry_of(const Naming *naming, ThreadId thread, FunctionId function) {
  bool is_provisional = function_is_provisional(function);
  return (TallyPlace){thread, function,
                      is_provisional ? generated_get(naming->generated, function)->entry : 0};
}

static TallyPlace target_of(const TallyEntry *jump) {
  return (TallyPlace){jump->place.thread, jump->place.function, jump->detail};
}

static void ask(Naming *naming, TallyPlace place) {
  if (!function_is_provisional(place.function))
    return;
  uint32_t *id = map_slot(&naming->query_ids, (MapKey){place.address, place.function});
  const JournalFunction *function = generated_get(naming->generated, place.function);
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&naming->queries, (JitQuery){.address = place.address,
                                                          .time_ns = function->first_run_ns,
                                                          .time_ticks = function->first_run_ticks});
}

static void ask_all(Naming *naming) {
  Generated *generated = naming->generated;
  for (FunctionId index = 1; index < generated->functions.count; index++)
    ask(naming, entry_of(naming, 0, FUNCTION_PROVISIONAL | index));
  VEC_EACH (entry, &generated->tally.entries) {
    ask(naming, entry->place);
    if (entry->kind == TALLY_JUMP)
      ask(naming, target_of(entry));
  }
  VEC_EACH (call, &generated->tally.calls)
    ask(naming, call->site);
  jit_logs_find(&generated->logs, naming->queries.items, naming->queries.count,
                naming->rows->profile);
}

static const JitRange *range_at(const Naming *naming, TallyPlace place) {
  uint32_t id = map_get(&naming->query_ids, (MapKey){place.address, place.function});
  bool is_found = place.address && id < naming->queries.count;
  return is_found && naming->queries.items[id].range.size ? &naming->queries.items[id].range : NULL;
}

// Returns the place as the profile will have it.
static TallyPlace resolve(Naming *naming, TallyPlace place) {
  if (!function_is_provisional(place.function))
    return place;
  const JitLogs *logs = &naming->generated->logs;
  const JitRange *range = range_at(naming, place);
  if (!range)
    range = range_at(naming, entry_of(naming, place.thread, place.function));
  if (!range) {
    place.function = generated_rows_nameless(
        naming->rows, generated_get(naming->generated, place.function), logs->process_id);
    return place;
  }
  uint32_t *id = map_slot(&naming->named, (MapKey){range->record, range->log});
  if (*id == MAP_ABSENT)
    *id = generated_rows_named(naming->rows, logs, range);
  uint64_t start = naming->rows->profile->functions.items[*id].address;
  return (TallyPlace){place.thread, *id, place.address - range->start + start};
}

static FunctionId row_of(Naming *naming, FunctionId function) {
  return resolve(naming, entry_of(naming, 0, function)).function;
}

// Returns null for a place in the range that was called.
static Visits *visits_to(Naming *naming, TallyPlace place) {
  FunctionId row = resolve(naming, place).function;
  if (row == row_of(naming, place.function))
    return NULL;
  naming->is_estimated = true;
  uint32_t *id =
      map_slot(&naming->visit_ids, (MapKey){map_pack(place.function, row), place.thread});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(
        &naming->visits, (Visits){.thread = place.thread, .called = place.function, .row = row});
  return &naming->visits.items[*id];
}

static bool leaves_its_range(Naming *naming, const TallyEntry *entry) {
  return entry->kind == TALLY_JUMP &&
         resolve(naming, entry->place).function != resolve(naming, target_of(entry)).function;
}

static void move_entry(Naming *naming, const TallyEntry *entry) {
  TallyPlace place = resolve(naming, entry->place);
  bool is_jump = entry->kind == TALLY_JUMP;
  Visits *visits = visits_to(naming, is_jump ? target_of(entry) : entry->place);
  if (visits && entry->kind == TALLY_RUN)
    visits->costs[0] += entry->count * (int64_t)entry->length;
  else if (visits && entry->kind == TALLY_CHARGE)
    visits->costs[entry->detail] += entry->count;
  tally_resume_thread(naming->tally, place.thread);
  if (entry->kind == TALLY_RUN)
    tally_add_run(naming->tally, place, naming->generated->tally.instructions.items + entry->detail,
                  entry->length, entry->count);
  else if (entry->kind == TALLY_CHARGE)
    tally_add_charge(naming->tally, place, (EventId)entry->detail, entry->count);
  else if (!leaves_its_range(naming, entry))
    tally_add_jump(naming->tally, place, resolve(naming, target_of(entry)).address, entry->count);
  else if (visits)
    visits->jumps += entry->count;
}

static void move_call(Naming *naming, const TallyCall *call) {
  TallyPlace site = resolve(naming, call->site);
  FunctionId callee = row_of(naming, call->callee);
  CallCounts counts = tally_call_counts(&naming->generated->tally, call);
  if (site.function == callee) {
    counts = (CallCounts){.count = counts.count, .recursive_count = counts.count};
  } else {
    // With two entries, a function may be on the stack twice without the translator knowing.
    uint32_t *first = map_slot(&naming->first_entries, (MapKey){callee, 0});
    naming->is_estimated |=
        *first != MAP_ABSENT && *first != call->callee &&
        entry_of(naming, 0, *first).address != entry_of(naming, 0, call->callee).address;
    *first = call->callee;
  }
  Visits *visits = visits_to(naming, call->site);
  for (EventId event = 0; visits && event < naming->tally->width; event++)
    visits->costs[event] += counts.inclusive[event];
  tally_add_call(naming->tally, site, callee, &counts);
}

static void add_jump_as_call(Naming *naming, const TallyEntry *jump) {
  CallCounts counts = {.count = jump->count};
  Visits *visits = visits_to(naming, target_of(jump));
  if (visits && visits->jumps > 0) {
    for (EventId event = 0; event < naming->tally->width; event++) {
      counts.inclusive[event] =
          (int64_t)((__int128)visits->costs[event] * jump->count / visits->jumps);
      visits->costs[event] -= counts.inclusive[event];
    }
    visits->jumps -= jump->count;
  } else {
    counts.recursive_count = jump->count;
  }
  TallyPlace site = resolve(naming, jump->place);
  tally_add_call(naming->tally, site, resolve(naming, target_of(jump)).function, &counts);
}

// Which of its stacks the called function had when it jumped is unknown, so a visit goes beneath
// what they have in common. The visits must have their self costs only.
static void name_stacks(Naming *naming) {
  Profile *profile = naming->tally->profile;
  AUTO_MAP Map in_common = {0};
  VEC_EACH (id, &naming->generated->stacks) {
    FunctionId called = profile->stacks.items[*id].function;
    StackId *common = map_slot(&in_common, (MapKey){called, stack_row(profile, *id)->thread});
    *common = *common == MAP_ABSENT ? *id : stack_rows_common_start(profile, *common, *id);
    profile->stacks.items[*id].function = row_of(naming, called);
  }
  VEC_EACH (visits, &naming->visits) {
    StackId common = map_get(&in_common, (MapKey){visits->called, visits->thread});
    if (common != MAP_ABSENT)
      values_add(stack_row_values(profile, stack_rows_add_somewhere(profile, visits->thread, common,
                                                                    visits->row)),
                 visits->costs, naming->tally->width);
  }
}

void generated_name(Generated *generated, GeneratedRows *rows, Tally *tally) {
  Naming naming = {.generated = generated, .rows = rows, .tally = tally};
  ask_all(&naming);
  VEC_EACH (entry, &generated->tally.entries)
    move_entry(&naming, entry);
  name_stacks(&naming);
  VEC_EACH (call, &generated->tally.calls)
    move_call(&naming, call);
  VEC_EACH (entry, &generated->tally.entries)
    if (leaves_its_range(&naming, entry))
      add_jump_as_call(&naming, entry);
  tally->needs_balancing = true;
  if (naming.is_estimated)
    profile_warn(rows->profile, "some generated functions were entered by jumps or at several "
                                "addresses; their inclusive costs are estimates");
  VEC_FREE(&naming.queries);
  VEC_FREE(&naming.visits);
  map_free(&naming.query_ids);
  map_free(&naming.named);
  map_free(&naming.visit_ids);
  map_free(&naming.first_entries);
}
