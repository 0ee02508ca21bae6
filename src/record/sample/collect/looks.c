#include "record/sample/collect/looks.h"

#include "base/processor.h"
#include "base/radix.h"
#include "record/clock.h"
#include "record/sample/collect/causes.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

enum { LINE_SIZE = 256, USUAL_COPY_SIZE = 32 << 10 };

// glibc's word for a mutex that is taken and has waiters.
enum { MUTEX_CONTENDED = 2 };

typedef struct {
  long number;
  uint64_t arguments[SYSTEM_CALL_ARGUMENTS], stack_pointer, pc;
} BlockedCall;

// "NUMBER ARGUMENT... SP PC", or "-1 SP PC" outside a system call.
static BlockedCall parse_call(char *text) {
  BlockedCall call = {.number = strtol(text, &text, DECIMAL)};
  for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS && call.number >= 0; i++)
    call.arguments[i] = strtoull(text, &text, HEXADECIMAL);
  call.stack_pointer = strtoull(text, &text, HEXADECIMAL);
  call.pc = strtoull(text, &text, HEXADECIMAL);
  return call;
}

Snapshot *looks_copy_stack(const Followed *thread, const Registers *registers, size_t usual_size) {
  uint64_t pointer = registers->values[registers->machine->stack_pointer];
  size_t size = MIN(stack_depth(thread->bounds, pointer), LARGEST_STACK_COPY) ?: usual_size;
  Snapshot *snapshot = snapshot_new(0, size);
  snapshot->registers = *registers;
  snapshot->stack_size = proc_read_memory(thread->id, pointer, snapshot_stack(snapshot), size);
  return snapshot;
}

static Snapshot *take_snapshot(Followed *thread, const BlockedCall *call) {
  // vfork keeps its return address in its first argument's register.
  enum { DWARF_RDI = 5 };
  Registers registers = {roster_machine(thread->process, call->pc, call->stack_pointer),
                         .pc = call->pc - (call->number >= 0 ? SYSTEM_CALL_SIZE : 0)};
  if (!registers.machine || !call->stack_pointer)
    return NULL;
  registers_set(&registers, registers.machine->stack_pointer, call->stack_pointer);
  if (call->number >= 0 && registers.machine == &MACHINE_X86_64)
    registers_set(&registers, DWARF_RDI, call->arguments[0]);
  return looks_copy_stack(thread, &registers, USUAL_COPY_SIZE);
}

static uint32_t inner_id(Followed *thread) {
  ThreadStatus status;
  if (!thread->inner_id)
    thread->inner_id = proc_read_status(thread->id, &status) ? status.inner_id : thread->id;
  return thread->inner_id;
}

// A program knows threads by the ids of its own namespace. A mutex may be shared by processes.
static uint32_t find_named(Roster *roster, const Followed *namer, uint32_t id) {
  if (inner_id(roster_thread(roster, namer->id)) == namer->id)
    return roster_thread(roster, id) ? id : 0;
  VEC_EACH (other, &roster->threads)
    if ((*other)->process == namer->process && inner_id(*other) == id)
      return (*other)->id;
  return 0;
}

uint32_t looks_find_holder(Roster *roster, const Followed *thread, uint64_t address) {
  uint32_t owner = 0;
  proc_read_memory(thread->id, address + MUTEX_OWNER_OFFSET, &owner, sizeof owner);
  return owner ? find_named(roster, thread, owner) : 0;
}

static bool may_be_mutex(const Blockage *blockage) {
  uint32_t operation = blockage->operation & FUTEX_CMD_MASK;
  return blockage->is_futex &&
         (operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2 ||
          blockage->expected == MUTEX_CONTENDED || blockage->expected & FUTEX_WAITERS);
}

static bool has_children(const Followed *thread) {
  char text[LINE_SIZE];
  return proc_read_start(thread->process->id, thread->id, "children", text, sizeof text);
}

static Blockage find_blockage(Roster *roster, Followed *thread, const BlockedCall *call) {
  Blockage blockage = cause_of_call(roster_machine(thread->process, call->pc, call->stack_pointer),
                                    call->number, call->arguments);
  // The kernel clears the word that holds an ending thread's id, and wakes those who share it.
  if (blockage.is_futex && !(blockage.operation & FUTEX_PRIVATE_FLAG) && blockage.expected &&
      blockage.expected != MUTEX_CONTENDED && find_named(roster, thread, blockage.expected))
    return (Blockage){.cause = WAIT_CHILD};
  if (call->number == SYS_rt_sigsuspend && has_children(thread)) // As shells wait.
    blockage.cause = WAIT_CHILD;
  if (may_be_mutex(&blockage))
    blockage.holder = looks_find_holder(roster, thread, blockage.address);
  return blockage;
}

static void note_look(Roster *roster, Followed *thread, Blockage blockage, Snapshot *snapshot) {
  roster->last_wait_ns = thread->seen_ns;
  thread->sight = SIGHT_BLOCKED;
  thread->blockage = blockage;
  thread->blockage.turns = thread->clocks.turns;
  Note note = roster_note(thread, NOTE_LOOK, thread->seen_ns);
  note.blockage = thread->blockage;
  notes_add_snapshot(roster->queue, note, snapshot);
}

// Outside a system call a thread waits for a page, or is stopped. Takes over the snapshot.
static void judge_by_state(Roster *roster, Followed *thread, Snapshot *snapshot) {
  ThreadStatus status;
  if (!proc_read_status(thread->id, &status) || status.state == 'Z' || status.state == 'X')
    thread->sight = SIGHT_GONE;
  else if (status.state != 'R')
    note_look(roster, thread, (Blockage){.cause = status.state == 'D' ? WAIT_IO : WAIT_OTHER},
              g_steal_pointer(&snapshot));
  free(snapshot);
}

static bool read_call(Followed *thread, char line[LINE_SIZE]) {
  return proc_read_kept(&thread->call_fd, thread->process->id, thread->id, "syscall", line,
                        LINE_SIZE);
}

void looks_take(Roster *roster, Followed *thread) {
  char line[LINE_SIZE], again[LINE_SIZE];
  bool is_readable = read_call(thread, line);
  bool is_denied = !is_readable && (errno == EACCES || errno == EPERM);
  thread->sight = SIGHT_RUNNING;
  thread->seen_ns = clock_now_ns();
  if (!is_readable) {
    judge_by_state(roster, thread, NULL);
    roster->troubles.was_denied_looks |= is_denied && thread->sight == SIGHT_BLOCKED;
    return;
  }
  if (g_str_has_prefix(line, "running"))
    return;
  BlockedCall call = parse_call(line);
  Snapshot *snapshot = notes_are_piling_up(roster->queue) ? NULL : take_snapshot(thread, &call);
  Blockage blockage = find_blockage(roster, thread, &call);
  roster_read_clocks(thread, &thread->clocks);
  // If it has moved meanwhile, the copy may be of two stacks.
  if (!read_call(thread, again) || strcmp(line, again) != 0)
    free(snapshot);
  else if (call.number < 0 || !call.stack_pointer)
    judge_by_state(roster, thread, snapshot);
  else
    note_look(roster, thread, blockage, snapshot);
}

void looks_follow_holder(Roster *roster, Followed *thread, int64_t time_ns) {
  // Conditions wait by another operation, and an idle pool of threads should cost nothing.
  if (!thread->blockage.holder &&
      !(may_be_mutex(&thread->blockage) &&
        (thread->blockage.operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET))
    return;
  Note note = roster_note(thread, NOTE_HOLDER, time_ns);
  note.holder = looks_find_holder(roster, thread, thread->blockage.address);
  notes_add(roster->queue, note);
}
