#include "record/sample/build/holders.h"

static void add_row(const Task *waiter, const Task *holder, PathId path, int64_t start_ns,
                    int64_t end_ns, int64_t wait_ns) {
  locks_add_wait(&waiter->ledger.books->locks,
                 (LockWait){start_ns, end_ns - start_ns, wait_ns, waiter->wait.lock,
                            holder->ledger.thread, path, .flags = LOCK_WAIT_IS_OF_HOLDER});
}

// A sample from before or after the wait may be from outside the critical section.
static void credit_deed(const Task *waiter, const Task *holder, Deed deed, int64_t until_ns,
                        double stretch) {
  int64_t from_ns = waiter->holder_start_ns;
  int64_t amount_ns = MIN(deed.end_ns, until_ns) - MAX(deed.start_ns, from_ns);
  if (deed.weight_ns)
    amount_ns = deed.end_ns > from_ns && deed.end_ns <= until_ns ? deed.weight_ns : 0;
  if (deed.path && amount_ns > 0)
    add_row(waiter, holder, deed.path, from_ns, until_ns, (int64_t)((double)amount_ns * stretch));
}

void holders_credit(Task *waiter, const Task *holder, int64_t until_ns, double stretch) {
  if (until_ns <= waiter->holder_start_ns)
    return;
  // It cannot have held the mutex while it waited for it, or before.
  if (holder && (holder->state != SPAN_WAITING || holder->wait.lock != waiter->wait.lock)) {
    if (holder->last_lock == waiter->wait.lock)
      waiter->holder_start_ns = MAX(waiter->holder_start_ns, MIN(holder->last_lock_ns, until_ns));
    for (size_t i = 0; i < MIN(holder->deed_count, DEEDS_KEPT); i++)
      credit_deed(waiter, holder, holder->deeds[i], until_ns, stretch);
    credit_deed(waiter, holder,
                (Deed){holder->state_start_ns, until_ns, .path = holder->state_path}, until_ns,
                stretch);
  }
  waiter->holder_start_ns = until_ns;
}

void holders_credit_instant(const Task *waiter, const Task *holder, int64_t weight_ns) {
  if (!holder || holder == waiter || waiter->wait.lock == NO_LOCK)
    return;
  uint64_t address = waiter->ledger.books->profile->locks.items[waiter->wait.lock].address;
  for (size_t age = 1; age <= MIN(holder->deed_count, DEEDS_KEPT); age++) {
    const Deed *deed = &holder->deeds[(holder->deed_count - age) % DEEDS_KEPT];
    if (deed->held_lock == address) {
      add_row(waiter, holder, deed->path, waiter->look_ns, waiter->look_ns, weight_ns);
      return;
    }
  }
}
