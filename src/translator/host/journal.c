#include "translator/host/journal.h"

#include "translator/host/channel.h"
#include "translator/host/system.h"

#include <stdio.h>
#include <string.h>

Journal *journal;
uint32_t journal_row_events, journal_events;
uint32_t journal_stack_limit, journal_node_words;
size_t journal_area_size;

static int segment;
static Slot first_slot = AREA_SLOTS_START, next_slot;
static CallId calls_by_landing[CALL_LIMIT];
static uint32_t landing_count;

// Kept apart from the shared counts, which a forked child's parent goes on changing.
static struct {
  uint32_t functions, calls, blocks, exits, instructions, probes, system_calls, string_copies;
} counts = {1, 1, 1, 1, 0, 1, 0, 0};

static void check_room(uint32_t used, uint32_t limit, const char *what) {
  if (used >= limit)
    channel_fail("the program ran more code than the translator can hold: over %u %s", limit, what);
}

static void publish(void) {
  JournalCounts *shared = &journal->counts;
  atomic_store_explicit(&shared->functions, counts.functions, memory_order_release);
  atomic_store_explicit(&shared->instructions, counts.instructions, memory_order_release);
  atomic_store_explicit(&shared->blocks, counts.blocks, memory_order_release);
  atomic_store_explicit(&shared->calls, counts.calls, memory_order_release);
  atomic_store_explicit(&shared->exits, counts.exits, memory_order_release);
  atomic_store_explicit(&shared->system_calls, counts.system_calls, memory_order_release);
  atomic_store_explicit(&shared->string_copies, counts.string_copies, memory_order_release);
}

void journal_open(char *const *arguments) {
  const Settings *settings = &channel_session()->settings;
  journal_stack_limit = settings->stack_limit;
  journal_node_words = stack_node_words(settings);
  journal_area_size = area_size(settings);
  journal = channel_new_segment(journal_size(), &segment);
  journal_row_events = journal_events = settings->events;
  first_slot += settings->follows_data ? sizeof(DataCounts) : 0;
  next_slot = first_slot;
  for (size_t used = 0; *arguments && used < TEXT_SIZE; arguments++)
    used += snprintf(journal->command + used, TEXT_SIZE - used, used ? " %s" : "%s", *arguments);
  publish();
  channel_request(REQUEST_HELLO);
}

void journal_fork(void) {
  Journal *parent = journal;
  journal = channel_new_segment(journal_size(), &segment);
  memcpy(journal->command, parent->command, TEXT_SIZE);
  memcpy(journal->functions, parent->functions, counts.functions * sizeof(JournalFunction));
  memcpy(journal->calls, parent->calls, counts.calls * sizeof(JournalCall));
  memcpy(journal->blocks, parent->blocks, counts.blocks * sizeof(JournalBlock));
  memcpy(journal->exits, parent->exits, counts.exits * sizeof(JournalExit));
  memcpy(journal->instructions, parent->instructions, counts.instructions);
  if (counts.probes > 1)
    memcpy(journal->probes, parent->probes, counts.probes * sizeof(JournalProbe));
  memcpy(journal->system_calls, parent->system_calls,
         counts.system_calls * sizeof(JournalSystemCall));
  memcpy(journal->string_copies, parent->string_copies,
         counts.string_copies * sizeof(JournalStringCopy));
  SYSTEM_CALL(SYS_shmdt, WORD(parent));
  publish();
  channel_request(REQUEST_HELLO);
}

void journal_restart(void) {
  counts.functions = counts.calls = counts.blocks = counts.exits = counts.probes = 1;
  counts.instructions = counts.system_calls = counts.string_copies = landing_count = 0;
  next_slot = first_slot;
  publish();
}

bool journal_is_filling(void) {
  return next_slot > AREA_SLOTS_END / 4 * 3 || counts.probes > PROBE_LIMIT / 4 * 3;
}

int journal_segment(void) {
  return segment;
}

Slot journal_new_slots(uint32_t count) {
  Slot first = next_slot;
  next_slot += count * sizeof(uint64_t);
  check_room(next_slot / sizeof(uint64_t), AREA_EVIDENCE_START / sizeof(uint64_t), "counters");
  return first;
}

FunctionId journal_add_function(JournalFunction function) {
  check_room(counts.functions, FUNCTION_LIMIT, "functions");
  journal->functions[counts.functions++] = function;
  publish();
  return counts.functions - 1;
}

CallId journal_add_call(JournalCall call) {
  check_room(counts.calls, CALL_LIMIT, "call sites");
  call.slot = journal_new_slots(CALL_SLOTS + journal_event_count());
  journal->calls[counts.calls++] = call;
  publish();
  return counts.calls - 1;
}

void journal_set_landing(CallId call, const uint8_t *landing) {
  journal->calls[call].landing = WORD(landing);
  calls_by_landing[landing_count++] = call;
}

CallId journal_call_landing_at(uint64_t landing) {
  uint32_t low = 0;
  for (uint32_t high = landing_count; high - low > 1;) {
    uint32_t middle = (low + high) / 2;
    if (journal->calls[calls_by_landing[middle]].landing <= landing)
      low = middle;
    else
      high = middle;
  }
  return calls_by_landing[low];
}

BlockId journal_add_block(JournalBlock block, const uint8_t *instructions, uint32_t count) {
  check_room(counts.blocks, BLOCK_LIMIT, "blocks");
  check_room(counts.instructions + count, INSTRUCTION_LIMIT, "instructions");
  block.first_instruction = counts.instructions;
  memcpy(journal->instructions + counts.instructions, instructions, count);
  counts.instructions += count;
  journal->blocks[counts.blocks++] = block;
  publish();
  return counts.blocks - 1;
}

void journal_add_exit(JournalExit exit) {
  check_room(counts.exits, EXIT_LIMIT, "branches");
  journal->exits[counts.exits++] = exit;
  publish();
}

void journal_add_system_call(JournalSystemCall call) {
  check_room(counts.system_calls, SYSTEM_CALL_LIMIT, "system call instructions");
  journal->system_calls[counts.system_calls++] = call;
  publish();
}

void journal_add_string_copy(JournalStringCopy copy) {
  check_room(counts.string_copies, STRING_COPY_LIMIT, "string instructions");
  journal->string_copies[counts.string_copies++] = copy;
  publish();
}

uint32_t journal_add_probes(const JournalProbe *probes, uint32_t count) {
  check_room(counts.probes + count, PROBE_LIMIT, "accesses and branches");
  memcpy(journal->probes + counts.probes, probes, count * sizeof *probes);
  counts.probes += count;
  return counts.probes - count;
}
