#include "translator/evidence/notes.h"

#include "translator/guest/shadow.h"

#include <assert.h>

static_assert(sizeof(Evidence) <= AREA_SLOTS_END - AREA_EVIDENCE_START, "the evidence fits");

enum { DEEPEST_STACK = 256, MOST_NOTED_CALLS = 12 };
enum { FREE_WORK = 800 * 1000, INSTRUCTIONS_PER_WORK = 4096, FRAME_WORK = 8 };

// A large function's exits must leave room for other notes.
enum { LARGEST_PART_OF_ROOM = 8 };

typedef struct {
  const JournalCall *calls[DEEPEST_STACK]; // Innermost first.
  uint32_t count;
  BlockId entered; // The thread has yet to leave it.
} Position;

// Each function's exits as a list, the newest first. They are linked when a note is due.
static uint32_t *last_exits, *earlier_exits, linked_count;
static int64_t *unexplained; // By block. Zero between uses.

void notes_clear(void) {
  last_exits = system_renew(last_exits, FUNCTION_LIMIT * sizeof *last_exits);
  earlier_exits = system_renew(earlier_exits, EXIT_LIMIT * sizeof *earlier_exits);
  unexplained = system_renew(unexplained, BLOCK_LIMIT * sizeof *unexplained);
  linked_count = 1;
}

void notes_spend(const Thread *thread, uint32_t amount) {
  AREA_EVIDENCE(thread->area)->work += amount;
}

// Each doubling of the run, up to 2 to the 42nd instructions, earns the same part of a table.
static uint32_t room(const Thread *thread, uint32_t limit, uint32_t used) {
  enum { FIRST_BIT = 10, DOUBLINGS = 32, STEP_BITS = 4, STEPS = 1 << STEP_BITS };
  uint64_t total = thread->area->total | 1U << FIRST_BIT;
  int top_bit = 63 - __builtin_clzll(total);
  uint64_t steps = (top_bit - FIRST_BIT) * WORD(STEPS) + (total >> (top_bit - STEP_BITS)) % STEPS;
  uint64_t earned = limit * steps / DOUBLINGS / STEPS;
  earned = earned < limit ? earned : limit;
  return earned > used ? (uint32_t)(earned - used) : 0;
}

static Note last_note(const Evidence *evidence) {
  return evidence->note_count ? evidence->notes[evidence->note_count - 1] : (Note){0};
}

bool notes_have_room(const Thread *thread, uint64_t loop_cost) {
  const Evidence *evidence = AREA_EVIDENCE(thread->area);
  uint64_t total = thread->area->total;
  uint32_t parts = is_major_loop(thread, loop_cost) ? 1 : 2;
  return evidence->work * parts < FREE_WORK + total / INSTRUCTIONS_PER_WORK &&
         shadow_depth(thread) <= DEEPEST_STACK &&
         room(thread, NOTE_LIMIT / parts, evidence->note_count) &&
         room(thread, NOTED_CALL_LIMIT / parts, last_note(evidence).calls_end) >= MOST_NOTED_CALLS;
}

static void link_new_exits(void) {
  for (; linked_count < journal->counts.exits; linked_count++) {
    uint32_t *last = &last_exits[journal->blocks[journal->exits[linked_count].block].function];
    earlier_exits[linked_count] = *last;
    *last = linked_count;
  }
}

#define EACH_EXIT(id, function)                                                                    \
  for (uint32_t id = last_exits[function]; id; (id) = earlier_exits[id])

// An open call has left its block, though it is counted only when it returns.
static void settle_counted_exits(const Thread *thread, const Position *position,
                                 FunctionId function) {
  Slot open[DEEPEST_STACK];
  uint32_t open_count = 0;
  for (uint32_t i = 0; i < position->count; i++)
    if (position->calls[i]->caller == function && position->calls[i]->is_deferred)
      open[open_count++] = position->calls[i]->slot + CALL_COUNT;
  EACH_EXIT (id, function) {
    const JournalExit *exit = &journal->exits[id];
    int64_t count = exit->slot ? (int64_t)*thread_counter(thread, exit->slot) : 0;
    for (uint32_t i = 0; i < open_count; i++)
      count += open[i] == exit->slot;
    unexplained[exit->block] += count;
    unexplained[exit->to_block] -= count;
    notes_spend(thread, 1 + open_count / FRAME_WORK);
  }
  unexplained[position->entered] += journal->blocks[position->entered].function == function;
}

// As the recorder does it: an uncounted edge was taken as often as its block was left, less the
// counted entries. Must be called for each of the function's exits in turn.
static int64_t settle_exit(const Thread *thread, const JournalExit *exit) {
  if (exit->slot)
    return (int64_t)*thread_counter(thread, exit->slot);
  int64_t count = unexplained[exit->to_block];
  unexplained[exit->block] += count;
  return count;
}

static void end_settling(FunctionId function) {
  EACH_EXIT (id, function)
    unexplained[journal->exits[id].block] = unexplained[journal->exits[id].to_block] = 0;
}

static int64_t count_returns(const Thread *thread, const Position *position,
                             const JournalCall *call) {
  int64_t count = (int64_t)*thread_counter(thread, call->slot + CALL_COUNT);
  if (!call->is_deferred) {
    for (uint32_t i = 0; i < position->count; i++)
      count -= position->calls[i] == call;
    return count;
  }
  settle_counted_exits(thread, position, call->caller);
  EACH_EXIT (id, call->caller) {
    int64_t taken = settle_exit(thread, &journal->exits[id]);
    count += &journal->calls[journal->exits[id].call] == call ? taken : 0;
  }
  end_settling(call->caller);
  return count;
}

// Returns the new end of the rows. Calls that have never returned have nothing to tell.
static uint32_t note_calls(Thread *thread, const Position *position, uint32_t end) {
  for (uint32_t i = 0; i < position->count && i < MOST_NOTED_CALLS; i++) {
    const JournalCall *call = position->calls[i];
    int64_t inclusive = (int64_t)*thread_counter(thread, call->slot + CALL_INCLUSIVE);
    if (inclusive > 0 && call->caller != NO_FUNCTION)
      AREA_EVIDENCE(thread->area)->calls[end++] =
          (NotedCall){count_returns(thread, position, call) -
                          (int64_t)*thread_counter(thread, call->slot + CALL_RECURSIVE),
                      inclusive, (CallId)(call - journal->calls)};
  }
  return end;
}

static uint32_t note_exits(Thread *thread, const Position *position, uint32_t start) {
  FunctionId function = journal->blocks[position->entered].function;
  uint32_t end = start;
  uint32_t limit = start + room(thread, NOTED_EXIT_LIMIT, start) / LARGEST_PART_OF_ROOM;
  bool fits = true;
  settle_counted_exits(thread, position, function);
  EACH_EXIT (id, function) {
    int64_t count = settle_exit(thread, &journal->exits[id]);
    if (count <= 0)
      continue;
    NotedExit row = {id, count};
    fits &= end < limit && row.count == (uint64_t)count;
    if (fits)
      AREA_EVIDENCE(thread->area)->exits[end++] = row;
  }
  end_settling(function);
  return fits ? end : start;
}

void notes_take(Thread *thread, Note note) {
  if (!notes_have_room(thread, note.count * note.round_cost))
    return;
  link_new_exits();
  Position position = {.entered = note.block};
  for (size_t i = 0; i < shadow_depth(thread); i++)
    if (frame_is_call(shadow_top(thread) + i))
      position.calls[position.count++] = frame_call(shadow_top(thread) + i);
  notes_spend(thread, position.count * FRAME_WORK);

  Evidence *evidence = AREA_EVIDENCE(thread->area);
  note.calls_end = note_calls(thread, &position, last_note(evidence).calls_end);
  note.exits_end = note_exits(thread, &position, last_note(evidence).exits_end);
  evidence->notes[evidence->note_count] = note;
  evidence->note_count++;
}
