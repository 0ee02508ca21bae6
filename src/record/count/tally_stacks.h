// The profile's stacks, as threads' trees are added. Each stack belongs to one thread and has one
// row of costs, the one before its id. Past the limit, a thread's new paths go to its remainder.
#pragma once
#include "record/count/tally.h"

typedef struct {
  ThreadId thread;
  StackId parent;
  FunctionId function; // Provisional ones are told apart by `process`.
  uint32_t process;
} TallyStep;

// Returns the stack that a call leads to. The tally must be ready for the thread.
StackId tally_stack(Tally *tally, TallyStep step);

// The parent of the thread's paths that are known only by their last function.
StackId tally_remainder(Tally *tally, ThreadId thread);

// Adds a stack for a function that ran beneath `above`, by an unknown path. No limit applies.
StackId stack_rows_add_somewhere(Profile *profile, ThreadId thread, StackId above,
                                 FunctionId function);

StackId stack_rows_common_start(const Profile *profile, StackId a, StackId b);

// Cuts stacks out. Their costs and children go to their parents, unless those are the empty stack.
void stack_rows_remove(Profile *profile, const bool *is_removed);

static inline StackCost *stack_row(const Profile *profile, StackId id) {
  return &profile->stack_costs.items[id - 1];
}

static inline int64_t *stack_row_values(const Profile *profile, StackId id) {
  return profile_stack_values(profile, id - 1);
}

// Gives the threads their new ids, and drops the stacks of those past the profile's last.
void tally_stacks_move_threads(Profile *profile, const ThreadId *new_ids);

// Once the profile has its costs: makes the stacks agree with them, and warns of what is inexact.
void tally_stacks_finish(const Tally *tally);
