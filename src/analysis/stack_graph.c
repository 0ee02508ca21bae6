#include "analysis/stack_graph.h"

#include "analysis/stack_walk.h"
#include "analysis/values.h"
#include "base/buckets.h"

typedef struct {
  RowFinder finder;
  Profile *profile;
  bool *is_recursive; // By stack: its function is also further up.
  uint32_t *visitor;  // By stack: the latest thread that has it, plus one.
  uint32_t *call;     // By stack: the row of the call that made it in the thread at hand.
  int64_t *sums;      // By stack; zero between events.
  VEC(StackId) order; // The stacks of the thread at hand, parents first.
} Deriver;

static bool *find_recursion(Arena *arena, const Profile *profile) {
  const Stack *stacks = profile->stacks.items;
  bool *is_recursive = arena_new(arena, profile->stacks.count, sizeof *is_recursive);
  AUTO_ARENA Arena scratch = {0};
  uint32_t *depths = arena_new(&scratch, profile->functions.count, sizeof *depths);
  StackWalk walk = stack_walk_new(&scratch, profile);
  for (StackId id; stack_walk_next(&walk, &id);) {
    if (id && walk.is_leaving)
      depths[stacks[id].function]--;
    else if (id)
      is_recursive[id] = depths[stacks[id].function]++;
  }
  return is_recursive;
}

// Appends the stack, after those of its ancestors that the thread does not have yet.
static void visit(Deriver *deriver, ThreadId thread, StackId id) {
  size_t first = deriver->order.count;
  for (; id && deriver->visitor[id] != thread + 1; id = deriver->profile->stacks.items[id].parent) {
    const Stack *stack = &deriver->profile->stacks.items[id];
    deriver->visitor[id] = thread + 1;
    deriver->call[id] = (uint32_t)deriver->finder.find_call(deriver->finder.context, thread,
                                                            stack->site, stack->function);
    if (deriver->is_recursive[id] && !(deriver->profile->flags & PROFILE_HAS_CALL_COUNTS)) {
      Call *call = &deriver->profile->calls.items[deriver->call[id]];
      call->count = call->recursive_count = 1;
    }
    VEC_PUSH(&deriver->order, id);
  }
  StackId *order = deriver->order.items;
  for (size_t end = deriver->order.count; first + 1 < end; first++, end--) {
    StackId swapped = order[first];
    order[first] = order[end - 1];
    order[end - 1] = swapped;
  }
}

static void count_calls(Deriver *deriver, const StackCost *cost) {
  if (!cost->calls || !cost->stack)
    return;
  Call *call = &deriver->profile->calls.items[deriver->call[cost->stack]];
  call->count += cost->calls;
  if (deriver->is_recursive[cost->stack])
    call->recursive_count += cost->calls;
}

static void sum_calls(Deriver *deriver, const Buckets *rows, ThreadId thread, EventId event) {
  const Profile *profile = deriver->profile;
  int64_t *sums = deriver->sums;
  BUCKET_EACH (row, rows, thread)
    sums[profile->stack_costs.items[*row].stack] += profile_stack_values(profile, *row)[event];
  for (size_t i = deriver->order.count; i--;) {
    StackId id = deriver->order.items[i];
    if (!deriver->is_recursive[id])
      profile_call_values(profile, deriver->call[id])[event] += sums[id];
    sums[profile->stacks.items[id].parent] += sums[id];
    sums[id] = 0;
  }
  sums[STACK_EMPTY] = 0;
}

static void derive_thread(Deriver *deriver, const Buckets *rows, ThreadId thread) {
  Profile *profile = deriver->profile;
  deriver->order.count = 0;
  BUCKET_EACH (row, rows, thread) {
    const StackCost *cost = &profile->stack_costs.items[*row];
    const int64_t *values = profile_stack_values(profile, *row);
    visit(deriver, thread, cost->stack);
    count_calls(deriver, cost);
    if (values_are_zero(values, profile->events.count))
      continue;
    size_t flat =
        deriver->finder.find_cost(deriver->finder.context, (Cost){thread, cost->location});
    values_add(profile_cost_values(profile, flat), values, profile->events.count);
  }
  for (EventId event = 0; event < profile->events.count; event++)
    sum_calls(deriver, rows, thread, event);
}

void stack_graph_derive(Profile *profile, RowFinder finder) {
  AUTO_ARENA Arena arena = {0};
  size_t count = profile->stacks.count;
  Deriver deriver = {.finder = finder,
                     .profile = profile,
                     .is_recursive = find_recursion(&arena, profile),
                     .visitor = arena_new(&arena, count, sizeof(uint32_t)),
                     .call = arena_new(&arena, count, sizeof(uint32_t)),
                     .sums = arena_new(&arena, count, sizeof(int64_t))};
  ThreadId *threads = arena_new(&arena, profile->stack_costs.count, sizeof *threads);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    threads[row] = profile->stack_costs.items[row].thread;
  Buckets rows = buckets_new(&arena, threads, profile->stack_costs.count, profile->threads.count);
  for (ThreadId thread = 0; thread < profile->threads.count; thread++)
    derive_thread(&deriver, &rows, thread);
  VEC_FREE(&deriver.order);
  profile->flags |= PROFILE_HAS_EXACT_INCLUSIVE;
}
