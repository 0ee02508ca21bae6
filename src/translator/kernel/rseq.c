#include "translator/kernel/rseq.h"

#include "translator/cache/cache.h"
#include "translator/cache/flush.h"
#include "translator/host/channel.h"
#include "translator/x86/opcodes.h"

#include <sys/rseq.h>
#include <sys/uio.h>

enum { SECTION_LIMIT = 1 << 14, LONGEST_SECTION = 4096, LOWEST_ADDRESS = 0x10000 };
enum { ORIGINAL_AREA_SIZE = 32 };

static struct rseq_cs sections[SECTION_LIMIT];
static size_t section_count;
static uint32_t signature = RSEQ_SIG;

void rseq_init(void) {
  if (__rseq_size)
    SYSTEM_CALL(SYS_rseq, WORD(__builtin_thread_pointer()) + __rseq_offset,
                __rseq_size > ORIGINAL_AREA_SIZE ? __rseq_size : ORIGINAL_AREA_SIZE,
                RSEQ_FLAG_UNREGISTER, RSEQ_SIG);
}

int64_t rseq_register(Thread *thread, const SystemCall *call) {
  int64_t result = switch_system_call(call, thread);
  if (result == 0) {
    bool has_area = !(call->arguments[2] & RSEQ_FLAG_UNREGISTER);
    thread->area->rseq_word = has_area ? call->arguments[0] + offsetof(struct rseq, rseq_cs) : 0;
    signature = (uint32_t)call->arguments[3];
  }
  return result;
}

uint32_t rseq_signature(void) {
  return signature;
}

const struct rseq_cs *rseq_section_at(uint64_t address) {
  for (const struct rseq_cs *section = sections; section < sections + section_count; section++)
    if (address - section->start_ip < section->post_commit_offset)
      return section;
  return NULL;
}

// These addresses are guesses, and the program may have faults blocked.
static bool peek(void *to, uint64_t from, size_t size) {
  struct iovec local = {to, size}, remote = {(void *)from, size};
  return SYSTEM_CALL(SYS_process_vm_readv, SYSTEM_CALL(SYS_gettid, 0), WORD(&local), 1,
                     WORD(&remote), 1) == (int64_t)size;
}

// Returns true if `address` holds the descriptor of a section that was not known.
static bool learn(uint64_t address) {
  struct rseq_cs section = {0};
  uint32_t found_signature = 0;
  if (address < LOWEST_ADDRESS || address % _Alignof(struct rseq_cs) ||
      cache_overlaps(address, address + 1) || !peek(&section, address, sizeof section) ||
      section.version != 0 || section.post_commit_offset - 1 >= LONGEST_SECTION ||
      !regions_find(section.start_ip) || rseq_section_at(section.start_ip) ||
      !peek(&found_signature, section.abort_ip - sizeof signature, sizeof signature) ||
      found_signature != signature)
    return false;
  if (section_count == SECTION_LIMIT)
    channel_fail("the program has over %d restartable sequences", SECTION_LIMIT);
  sections[section_count++] = section;
  return true;
}

void rseq_note_store(const Instruction *before, const Instruction *store) {
  if (!(store->shape.rex & REX_W))
    return;
  if (store->shape.opcode == OPCODE_STORE_CONSTANT)
    learn((uint64_t)instruction_immediate(store));
  else if (before && before->shape.is_wide_lea && before->shape.is_rip_relative)
    learn(instruction_operand_address(before));
  else if (before && (before->shape.opcode & ~7) == OPCODE_MOVE_CONSTANT)
    learn((uint64_t)instruction_immediate(before));
}

void rseq_note_thread(const Thread *thread) {
  static uint64_t last_seen;
  const volatile uint64_t *word = (const uint64_t *)thread->area->rseq_word;
  uint64_t descriptor = word ? *word : 0;
  if (descriptor && descriptor != last_seen && learn(descriptor))
    flush_ask();
  last_seen = descriptor;
}

void rseq_forget(uint64_t start, uint64_t end) {
  for (size_t i = section_count; i-- > 0;)
    if (sections[i].start_ip >= start && sections[i].start_ip < end)
      sections[i] = sections[--section_count];
}
