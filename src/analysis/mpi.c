#include "analysis/mpi.h"

#include "base/memory.h"

#include <strings.h>

static bool take_prefix_of_any_case(Str *text, const char *prefix) {
  size_t size = strlen(prefix);
  bool has_it = !strncasecmp(text->data, prefix, size);
  *text = has_it ? (Str){text->data + size, text->size - size} : *text;
  return has_it;
}

// Fortran's bindings are in either case, and Open MPI's begin with "ompi_". So do the functions
// that it jumps to, such as ompi_mpi_finalize, which then take their callers' place in a stack.
MpiUse mpi_use_of_name(Str name) {
  bool is_of_open_mpi = take_prefix_of_any_case(&name, "ompi_");
  if (!take_prefix_of_any_case(&name, "mpi_") && !take_prefix_of_any_case(&name, "pmpi_") &&
      !is_of_open_mpi)
    return MPI_USE_NONE;
  return take_prefix_of_any_case(&name, "init") || take_prefix_of_any_case(&name, "finalize")
             ? MPI_USE_SET_UP
             : MPI_USE_WAIT;
}

// Any of these may call back into MPI's own library.
static bool is_of_implementation(Str path) {
  static const char *const PARTS[] = {"/libmpi",  "/libopen-", "/mca_",  "/libmca_",
                                      "/libpmix", "/libevent", "/libuc", "/libfabric"};
  for (size_t i = 0; i < COUNT_OF(PARTS); i++)
    if (strstr(path.data, PARTS[i]))
      return true;
  return false;
}

typedef struct {
  bool is_inner;
  uint8_t use; // If it is called from outside.
} Role;

// A program may have an mpi_exchange of its own, but a static MPI is known only by its capitals.
static Role *find_roles(const Profile *profile) {
  Role *roles = memory_new(profile->functions.count, sizeof *roles);
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    const Function *function = &profile->functions.items[id];
    Str name = profile_string(profile, function->name);
    if (is_of_implementation(
            profile_string(profile, profile->objects.items[function->object].path)) ||
        str_starts_with(name, STR("MPI_")) || str_starts_with(name, STR("PMPI_")))
      roles[id] = (Role){true, mpi_use_of_name(name)};
  }
  return roles;
}

static const uint8_t *find_uses(Arena *arena, const Profile *profile, const Role *roles) {
  uint8_t *uses = arena_new(arena, profile->calls.count, sizeof *uses);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    if (call->site && !roles[call_caller(profile, call)].is_inner)
      uses[row] = roles[call->callee].use;
  }
  return uses;
}

// A rank that calls no MPI is stood for by its first threads.
static const bool *find_callers(Arena *arena, const Balance *balance) {
  const Profile *profile = balance->graph->profile;
  bool *threads = arena_new(arena, profile->threads.count, sizeof *threads);
  AUTO_FREE bool *has_caller = memory_new(balance->index.count, sizeof *has_caller);
  for (size_t row = 0; row < profile->calls.count; row++) {
    ThreadId thread = profile->calls.items[row].thread;
    if (balance->uses[row] && balance->index.of_threads[thread] != NO_RANK)
      threads[thread] = has_caller[balance->index.of_threads[thread]] = true;
  }
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    uint32_t rank = balance->index.of_threads[id];
    threads[id] |= rank != NO_RANK && !has_caller[rank] && profile->threads.items[id].number == 1;
  }
  return threads;
}

static Measure measure_wall(Arena *arena, TimeEvents times) {
  Term *terms = arena_new(arena, 2, sizeof *terms);
  terms[0] = (Term){times.cpu, 1};
  terms[1] = (Term){times.off_cpu, 1};
  return (Measure){STR(WALL_EVENT), STR("ns"), .sum = {terms, .count = 2}};
}

static void charge(Balance *balance, RankCost *ranks, ThreadId thread, MpiUse use,
                   const int64_t *values) {
  uint32_t rank = balance->index.of_threads[thread];
  if (rank == NO_RANK || (balance->threads && !balance->threads[thread]))
    return;
  int64_t cost = measure_value(&balance->measure, values), *costs = ranks[rank].costs;
  costs[use] = value_sum(costs[use], cost);
  if (use != MPI_USE_NONE)
    costs[MPI_USE_NONE] = value_difference(costs[MPI_USE_NONE], cost);
}

static void charge_runnable(Balance *balance, RankCost *ranks, const Role *roles) {
  const Profile *profile = balance->graph->profile;
  const Stack *stacks = profile->stacks.items;
  AUTO_FREE bool *is_in_mpi = memory_new(profile->stacks.count, sizeof *is_in_mpi);
  for (StackId id = 1; id < profile->stacks.count; id++)
    is_in_mpi[id] = is_in_mpi[stacks[id].parent] || roles[stacks[id].function].use;
  for (size_t row = 0; row < profile->stack_costs.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    if (!is_in_mpi[cost->stack] &&
        profile_wait_cause(profile, stacks[cost->stack].function) == WAIT_RUNNABLE)
      charge(balance, ranks, cost->thread, MPI_USE_RUNNABLE, profile_stack_values(profile, row));
  }
}

Balance mpi_balance(Arena *arena, const Graph *graph, const Measure *measure) {
  graph = graph->unhidden ?: graph;
  const Profile *profile = graph->profile;
  Balance balance = {graph, ranks_index(arena, profile), .measure = *measure};
  if (!balance.index.count)
    return balance;
  AUTO_FREE Role *roles = find_roles(profile);
  RankCost *ranks = arena_new(arena, balance.index.count, sizeof *ranks);
  balance.uses = find_uses(arena, profile, roles);
  if (graph->times.exist) {
    balance.measure = measure_wall(arena, graph->times);
    balance.threads = find_callers(arena, &balance);
    charge_runnable(&balance, ranks, roles);
  }
  for (size_t row = 0; row < profile->costs.count; row++)
    charge(&balance, ranks, profile->costs.items[row].thread, MPI_USE_NONE,
           profile_cost_values(profile, row));
  for (size_t row = 0; row < profile->calls.count; row++)
    if (balance.uses[row])
      charge(&balance, ranks, profile->calls.items[row].thread, balance.uses[row],
             graph_call_values(graph, row));
  for (const RankCost *rank = ranks; rank < ranks + balance.index.count; rank++) {
    for (MpiUse use = 0; use < MPI_USE_COUNT; use++)
      balance.sum.costs[use] = value_sum(balance.sum.costs[use], rank->costs[use]);
    balance.most_work = value_max(balance.most_work, rank->costs[MPI_USE_NONE]);
  }
  balance.ranks = ranks;
  return balance;
}

Str mpi_call_name(const Profile *profile, FunctionId function) {
  Str name = profile_string(profile, profile->functions.items[function].name);
  return str_starts_with(name, STR("PMPI_")) ? (Str){name.data + 1, name.size - 1} : name;
}
