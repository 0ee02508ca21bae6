#include "translator/repeatable/instructions.h"

#include "translator/cache/emit.h"
#include "translator/repeatable/clock.h"
#include "translator/repeatable/processor.h"
#include "translator/repeatable/randomness.h"
#include "translator/repeatable/start_stack.h"
#include "translator/simulation/simulation.h"
#include "translator/x86/address.h"
#include "translator/x86/opcodes.h"

// A request is one of these times FIRST_ANSWERED_REQUEST, plus the register that gets the result.
typedef enum {
  NOT_ANSWERED,
  CPUID,
  XGETBV,
  RDTSC,
  RDTSCP,
  RDPID,
  RANDOM_16,
  RANDOM_32,
  RANDOM_64,
  LOADER_ENTRY,
} Answered;

// These follow OPCODE_ESCAPE.
enum { OPCODE_GROUP_7 = 0x01, OPCODE_RDTSC = 0x31, OPCODE_CPUID = 0xa2, OPCODE_GROUP_9 = 0xc7 };
enum { MODRM_XGETBV = 0xd0, MODRM_RDTSCP = 0xf9, EXTENSION_RDRAND = 6, EXTENSION_RDSEED = 7 };
enum { PREFIX_LOCK = 0xf0, PREFIX_REPEAT = 0xf3, FLAG_CARRY = 0x1 };

static bool has_prefix(const Instruction *instruction, uint8_t prefix) {
  return memchr(instruction->bytes, prefix, instruction->shape.prefix_count);
}

static uint32_t request_in_group_9(const Instruction *instruction, Fields modrm) {
  uint8_t rex = instruction->shape.rex;
  if (modrm.high != MODE_REGISTER ||
      (modrm.middle != EXTENSION_RDRAND && modrm.middle != EXTENSION_RDSEED))
    return 0;
  Answered kind = rex & REX_W                                    ? RANDOM_64
                  : has_prefix(instruction, PREFIX_OPERAND_SIZE) ? RANDOM_16
                                                                 : RANDOM_32;
  if (has_prefix(instruction, PREFIX_REPEAT) && modrm.middle == EXTENSION_RDRAND)
    return 0;
  if (has_prefix(instruction, PREFIX_REPEAT))
    kind = RDPID;
  return kind * FIRST_ANSWERED_REQUEST + (modrm.low | (rex & REX_B ? R8 : 0));
}

uint32_t answered_request(const Instruction *instruction) {
  const uint8_t *bytes = instruction->bytes + instruction->shape.prefix_count;
  if (instruction->address == start_stack_loader_entry)
    return LOADER_ENTRY * FIRST_ANSWERED_REQUEST;
  if (bytes[0] != OPCODE_ESCAPE)
    return 0;
  if (bytes[1] == OPCODE_GROUP_9)
    return request_in_group_9(instruction, fields_of(bytes[2]));
  Answered kind = bytes[1] == OPCODE_CPUID     ? CPUID
                  : bytes[1] == OPCODE_RDTSC   ? RDTSC
                  : bytes[1] != OPCODE_GROUP_7 ? NOT_ANSWERED
                  : bytes[2] == MODRM_XGETBV   ? XGETBV
                  : bytes[2] == MODRM_RDTSCP   ? RDTSCP
                                               : NOT_ANSWERED;
  return kind * FIRST_ANSWERED_REQUEST;
}

// A simulated block is settled as a whole, so it can be left only at its exits.
bool answered_in_line(const Instruction *instruction) {
  Answered kind = answered_request(instruction) / FIRST_ANSWERED_REQUEST;
  return (kind == RDTSC || kind == RDTSCP) && !simulation_is_on();
}

static void restore_flags(Code *code) {
  x86_op(code, LOAD, RAX, AREA_FIELD(saved_flags));
  x86_flags_from_ax(code);
}

// Keeps the flags. A signal that lands within is stepped to the end, as in a copied instruction.
//
//   save flags; rax = total - timed_total; cmp rax, BATCH - 1; ja request
//   rdx = READING_NS; xadd [clock], rdx, with a lock if it is shared
//   restore flags; edx:eax = rdx
void answered_translate(const Instruction *instruction, Exit request) {
  static const uint8_t EXCHANGE_AND_ADD[] = {0x48, 0x0f, 0xc1, 0x10}; // xadd [rax], rdx
  const uint8_t *behind = cache.cold.at;
  restore_flags(&cache.cold);
  request.detail = answered_request(instruction);
  exit_jump(&cache.cold, ALWAYS, request);

  Code *code = &cache.hot;
  x86_flags_to_ax(code);
  x86_op(code, STORE, RAX, AREA_FIELD(saved_flags));
  x86_op(code, LOAD, RAX, AREA_FIELD(total));
  x86_op(code, SUBTRACT_FROM_REGISTER, RAX, AREA_FIELD(timed_total));
  x86_compare_constant(code, in_register(RAX), BATCH_INSTRUCTIONS - 1);
  x86_jump(code, IF_ABOVE, behind);
  x86_load_constant(code, RAX, WORD(&process_clock.now_ns));
  x86_load_constant(code, RDX, READING_NS);
  x86_compare_constant(code, at_base(RAX, offsetof(ProcessClock, is_shared)), 0);
  uint8_t *alone = x86_skip(code, IF_EQUAL);
  x86_byte(code, PREFIX_LOCK);
  x86_land(code, alone);
  x86_bytes(code, EXCHANGE_AND_ADD, sizeof EXCHANGE_AND_ADD);
  x86_op(code, STORE, RDX, AREA_FIELD(saved_rax));
  restore_flags(code);
  x86_op_32(code, LOAD, RAX, AREA_FIELD(saved_rax));
  x86_op_32(code, LOAD, RDX, at_gs(offsetof(ThreadArea, saved_rax) + sizeof(uint32_t)));
  if (request.detail / FIRST_ANSWERED_REQUEST == RDTSCP)
    x86_load_constant(code, RCX, 0);
}

static void describe_processor(uint64_t *registers) {
  CpuidAnswer answer = processor_describe((uint32_t)registers[RAX], (uint32_t)registers[RCX]);
  registers[RAX] = answer.eax;
  registers[RBX] = answer.ebx;
  registers[RCX] = answer.ecx;
  registers[RDX] = answer.edx;
}

static void set_halves(uint64_t *registers, uint64_t value) {
  registers[RAX] = (uint32_t)value;
  registers[RDX] = value >> 32;
}

static void draw(Thread *thread, Answered kind, uint64_t *result) {
  uint64_t word = random_next(thread);
  *result = kind == RANDOM_64   ? word
            : kind == RANDOM_32 ? (uint32_t)word
                                : (*result & ~WORD(UINT16_MAX)) | (uint16_t)word;
  thread->flags = (thread->flags & ~WORD(FLAGS_ARITHMETIC)) | FLAG_CARRY;
}

void answered_run(Thread *thread, uint32_t request) {
  uint64_t *registers = thread->registers, *result = &registers[request % REGISTER_COUNT];
  Answered kind = request / FIRST_ANSWERED_REQUEST;
  if (kind == CPUID)
    describe_processor(registers);
  else if (kind == XGETBV)
    set_halves(registers, processor_state_components());
  else if (kind == RDTSC || kind == RDTSCP)
    set_halves(registers, clock_read(thread));
  else if (kind == RDPID)
    *result = 0;
  else if (kind == LOADER_ENTRY)
    registers[RDI] = start_stack_for_loader;
  else
    draw(thread, kind, result);
  if (kind == RDTSCP)
    registers[RCX] = 0;
}
