#include "record/count/balance_stacks.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/tally_stacks.h"

typedef struct {
  ThreadId thread;
  FunctionId function;
  int64_t wanted;
  uint64_t held;
  StackId last;
} Account;

typedef struct {
  Profile *profile;
  VEC(Account) accounts;
  Map ids;
  uint32_t *recent; // By function. Rows come in long runs of one thread.
} Ledger;

static Account *account_of(Ledger *ledger, ThreadId thread, FunctionId function) {
  uint32_t *recent = &ledger->recent[function];
  if (!*recent || ledger->accounts.items[*recent - 1].thread != thread) {
    uint32_t *id = map_slot(&ledger->ids, (MapKey){thread, function});
    if (*id == MAP_ABSENT)
      *id =
          (uint32_t)VEC_PUSH(&ledger->accounts, (Account){.thread = thread, .function = function});
    *recent = *id + 1;
  }
  return &ledger->accounts.items[*recent - 1];
}

static Account *account_of_stack(Ledger *ledger, StackId id) {
  const Profile *profile = ledger->profile;
  return account_of(ledger, stack_row(profile, id)->thread, profile->stacks.items[id].function);
}

// Returns the difference, negative costs included.
static uint64_t add_up(Ledger *ledger, EventId event) {
  Profile *profile = ledger->profile;
  uint64_t difference = 0;
  VEC_EACH (account, &ledger->accounts) {
    account->wanted = 0;
    account->held = 0;
  }
  for (size_t row = 0; row < profile->costs.count; row++) {
    const Cost *cost = &profile->costs.items[row];
    account_of(ledger, cost->thread, profile->locations.items[cost->location].function)->wanted +=
        profile_cost_values(profile, row)[event];
  }
  for (StackId id = 1; id < profile->stacks.count; id++) {
    int64_t *value = &stack_row_values(profile, id)[event];
    difference += *value < 0;
    *value = value_max(*value, 0);
    Account *account = account_of_stack(ledger, id);
    account->held += *value;
    account->last = id;
  }
  VEC_EACH (account, &ledger->accounts)
    difference += value_magnitude(value_difference(account->wanted, (int64_t)account->held));
  return difference;
}

static void share_out(Ledger *ledger, EventId event) {
  Profile *profile = ledger->profile;
  for (StackId id = 1; id < profile->stacks.count; id++) {
    Account *account = account_of_stack(ledger, id);
    int64_t *value = &stack_row_values(profile, id)[event];
    *value = value_take_share(&account->wanted, *value, &account->held);
  }
  VEC_EACH (account, &ledger->accounts) {
    if (account->wanted && !account->last)
      account->last =
          stack_rows_add_somewhere(profile, account->thread, STACK_EMPTY, account->function);
    if (account->wanted)
      stack_row_values(profile, account->last)[event] += account->wanted;
  }
}

int64_t balance_stacks(Profile *profile) {
  AUTO_FREE uint32_t *recent = memory_new(profile->functions.count, sizeof *recent);
  Ledger ledger = {.profile = profile, .recent = recent};
  uint64_t instructions = 0;
  for (EventId event = 0; event < profile->events.count; event++) {
    uint64_t difference = add_up(&ledger, event);
    if (difference)
      share_out(&ledger, event);
    instructions = event == 0 ? difference : instructions;
  }
  // A forked child, for one, ends calls that its parent made.
  VEC_EACH (cost, &profile->stack_costs)
    cost->calls = value_max(cost->calls, 0);
  VEC_FREE(&ledger.accounts);
  map_free(&ledger.ids);
  return (int64_t)instructions;
}
