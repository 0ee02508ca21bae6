#include "translator/guest/requests.h"

#include "translator/guest/collection.h"
#include "translator/guest/dumps.h"
#include "translator/guest/memory.h"
#include "translator/host/channel.h"

#include <errno.h>

// As released in quern.h: these never change.
static const uint8_t OWN_START[] = {0x0f, 0x1f, 0x80}, OWN_END[] = {'Q', 'R', 'N'};
enum { OWN_LENGTH = sizeof OWN_START + 1 + sizeof OWN_END };
enum { ASK_START = 1, ASK_STOP, ASK_START_ALL, ASK_STOP_ALL, ASK_ZERO, ASK_DUMP, ASK_VALGRIND };

// rol rdi by 3, 13, 61 and 51; then xchg rbx, rbx. The request and its arguments are at rax, and
// rdx has the default answer.
static const uint8_t VALGRIND_PREAMBLE[] = {0x48, 0xc1, 0xc7, 3,  0x48, 0xc1, 0xc7, 13,
                                            0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, 51};
static const uint8_t VALGRIND_REQUEST[] = {0x48, 0x87, 0xdb};

enum {
  RUNNING_ON_VALGRIND = 0x1001,
  CACHEGRIND_START = 0x43470000,
  CACHEGRIND_STOP,
  CALLGRIND_DUMP = 0x43540000,
  CALLGRIND_ZERO,
  CALLGRIND_TOGGLE,
  CALLGRIND_NAMED_DUMP,
  CALLGRIND_START,
  CALLGRIND_STOP,
};

static StandIn stand_in(void) {
  return channel_session()->settings.stand_in;
}

static bool is_own(const Instruction *instruction) {
  const uint8_t *number = instruction->bytes + sizeof OWN_START;
  return instruction->shape.length == OWN_LENGTH &&
         memcmp(instruction->bytes, OWN_START, sizeof OWN_START) == 0 &&
         memcmp(number + 1, OWN_END, sizeof OWN_END) == 0 && *number >= ASK_START &&
         *number <= ASK_DUMP;
}

// The block may have begun within the preamble.
static bool is_valgrinds(const Region *region, const Instruction *instruction) {
  enum { SIZE = sizeof VALGRIND_PREAMBLE };
  uint8_t before[SIZE];
  return memcmp(instruction->bytes, VALGRIND_REQUEST, sizeof VALGRIND_REQUEST) == 0 &&
         instruction->address - region->start >= SIZE &&
         regions_fetch(region, before, instruction->address - SIZE, SIZE) == SIZE &&
         memcmp(before, VALGRIND_PREAMBLE, SIZE) == 0;
}

bool requests_check_bytes(const Region *region, const Instruction *instruction) {
  return is_own(instruction) || (stand_in() && is_valgrinds(region, instruction));
}

uint32_t requests_code(const Instruction *instruction) {
  if (is_repeatable && answered_request(instruction))
    return answered_request(instruction);
  return is_own(instruction) ? instruction->bytes[sizeof OWN_START] : ASK_VALGRIND;
}

static void dump(Thread *thread, uint64_t name_address) {
  char name[TEXT_SIZE] = "";
  if (name_address && guest_read_string(name, name_address, sizeof name) == -EFAULT)
    name[0] = '\0';
  name[sizeof name - 1] = '\0';
  dumps_take(thread, CAUSE_PROGRAM, name);
}

static bool run_callgrinds(Thread *thread, uint64_t request, uint64_t argument) {
  if (request == CALLGRIND_DUMP || request == CALLGRIND_NAMED_DUMP)
    dump(thread, request == CALLGRIND_DUMP ? 0 : argument);
  else if (request == CALLGRIND_ZERO)
    dumps_zero(thread);
  else if (request == CALLGRIND_TOGGLE)
    thread->collection.is_on = !thread->collection.is_on;
  else if (request == CALLGRIND_START || request == CALLGRIND_STOP)
    collection_switch_process(thread, request == CALLGRIND_START);
  return request >= CALLGRIND_DUMP && request <= CALLGRIND_STOP;
}

static bool run_cachegrinds(Thread *thread, uint64_t request) {
  if (request != CACHEGRIND_START && request != CACHEGRIND_STOP)
    return false;
  collection_switch_process(thread, request == CACHEGRIND_START);
  return true;
}

static void run_valgrinds(Thread *thread) {
  uint64_t words[2];
  if (!guest_read(words, thread->registers[RAX], sizeof words))
    return;
  if (words[0] == RUNNING_ON_VALGRIND)
    thread->registers[RDX] = 1;
  else if (stand_in() == STAND_IN_CALLGRIND ? run_callgrinds(thread, words[0], words[1])
                                            : run_cachegrinds(thread, words[0]))
    thread->registers[RDX] = 0;
}

void requests_run(Thread *thread, uint32_t code) {
  if (code >= FIRST_ANSWERED_REQUEST)
    answered_run(thread, code);
  else if (code == ASK_START || code == ASK_STOP)
    thread->collection.is_on = code == ASK_START;
  else if (code == ASK_START_ALL || code == ASK_STOP_ALL)
    collection_switch_process(thread, code == ASK_START_ALL);
  else if (code == ASK_ZERO)
    dumps_zero(thread);
  else if (code == ASK_DUMP)
    dump(thread, thread->registers[RAX]);
  else
    run_valgrinds(thread);
}
