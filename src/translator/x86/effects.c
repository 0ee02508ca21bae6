#include "translator/x86/effects.h"

#include <Zydis/Zydis.h>

enum { BYTE_BITS = 8, SMALLEST_VECTOR_BITS = 128 };

static Register general_register(ZydisRegister name) {
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? (Register)ZydisRegisterGetId(whole)
                                                              : NO_REGISTER;
}

// These name memory without reading or writing it.
static bool is_hint(const ZydisDecodedInstruction *decoded) {
  switch (decoded->meta.category) {
  case ZYDIS_CATEGORY_NOP:
  case ZYDIS_CATEGORY_WIDENOP:
  case ZYDIS_CATEGORY_PREFETCH:
  case ZYDIS_CATEGORY_PREFETCHWT1:
  case ZYDIS_CATEGORY_CLFLUSHOPT:
  case ZYDIS_CATEGORY_CLWB:
  case ZYDIS_CATEGORY_CLDEMOTE:
  case ZYDIS_CATEGORY_MPX:
    return true;
  default:
    return decoded->mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
           decoded->meta.isa_set == ZYDIS_ISA_SET_AVX512PF_512;
  }
}

static bool is_vector_masked_move(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_VMASKMOVPS || mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD ||
         mnemonic == ZYDIS_MNEMONIC_VPMASKMOVD || mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ;
}

static bool is_bit_test(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_BT || mnemonic == ZYDIS_MNEMONIC_BTS ||
         mnemonic == ZYDIS_MNEMONIC_BTR || mnemonic == ZYDIS_MNEMONIC_BTC;
}

// A mask selects elements of the result. Permutations and the like read all their operand all
// the same, and Intel lists them as suppressing no fault.
static bool is_masked(const ZydisDecodedInstruction *decoded, const Access *access) {
  if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX ||
      decoded->avx.mask.reg <= ZYDIS_REGISTER_K0 ||
      decoded->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID)
    return false;
  switch (decoded->meta.exception_class) {
  case ZYDIS_EXCEPTION_CLASS_E1NF:
  case ZYDIS_EXCEPTION_CLASS_E2NF:
  case ZYDIS_EXCEPTION_CLASS_E3NF:
  case ZYDIS_EXCEPTION_CLASS_E4NF:
  case ZYDIS_EXCEPTION_CLASS_E5NF:
  case ZYDIS_EXCEPTION_CLASS_E6NF:
  case ZYDIS_EXCEPTION_CLASS_E9NF:
  case ZYDIS_EXCEPTION_CLASS_E10NF:
  case ZYDIS_EXCEPTION_CLASS_E11NF:
    return access->writes;
  default:
    return true;
  }
}

static void describe_gather(const ZydisDecodedInstruction *decoded,
                            const ZydisDecodedOperand *operands, const ZydisDecodedOperand *memory,
                            Access *access) {
  unsigned element_size = memory->size / BYTE_BITS;
  access->form = ACCESS_GATHERED;
  access->index = (uint8_t)ZydisRegisterGetId(memory->mem.index);
  access->index_size = decoded->opcode & 1 ? sizeof(int64_t) : sizeof(int32_t);
  unsigned widest = element_size > access->index_size ? element_size : access->index_size;
  access->element_count = decoded->avx.vector_length / BYTE_BITS / widest;
  access->size = access->element_count * element_size;
  access->has_vector_mask = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
  access->mask = (uint8_t)ZydisRegisterGetId(access->has_vector_mask ? operands[2].reg.value
                                                                     : decoded->avx.mask.reg);
}

static void describe_form(const ZydisDecodedInstruction *decoded,
                          const ZydisDecodedOperand *operands, const ZydisDecodedOperand *memory,
                          Access *access) {
  const ZydisInstructionAttributes repeats =
      ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
  ZydisInstructionCategory category = decoded->meta.category;
  access->element_count = (uint8_t)memory->element_count;
  if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
    describe_gather(decoded, operands, memory, access);
  } else if (category == ZYDIS_CATEGORY_STRINGOP && decoded->attributes & repeats) {
    access->form = ACCESS_REPEATED;
  } else if (is_bit_test(decoded->mnemonic) && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
    access->form = ACCESS_BIT;
    access->mask = general_register(operands[1].reg.value);
  } else if (decoded->mnemonic == ZYDIS_MNEMONIC_XLAT) {
    access->form = ACCESS_TABLE;
    access->index = NO_REGISTER;
    access->mask = RAX;
  } else if (category == ZYDIS_CATEGORY_POP && access->writes && access->base == RSP) {
    // Its target is worked out after rsp has moved.
    access->displacement += access->size;
  } else if (is_vector_masked_move(decoded->mnemonic)) {
    access->form = ACCESS_LANES;
    access->has_vector_mask = true;
    access->mask = (uint8_t)ZydisRegisterGetId(operands[1].reg.value);
  } else if (is_masked(decoded, access)) {
    // A dot product has one bit of the mask for several of the operand's elements.
    if (operands[0].size >= SMALLEST_VECTOR_BITS &&
        operands[0].element_count < access->element_count)
      access->element_count = (uint8_t)operands[0].element_count;
    bool is_packed = category == ZYDIS_CATEGORY_COMPRESS || category == ZYDIS_CATEGORY_EXPAND;
    access->form = is_packed ? ACCESS_PACKED : ACCESS_MASKED;
    access->mask = (uint8_t)ZydisRegisterGetId(decoded->avx.mask.reg);
  }
}

static Access describe(const Instruction *instruction, const ZydisDecodedOperand *memory) {
  ZydisRegister segment = memory->mem.segment;
  bool is_stack =
      memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && segment == ZYDIS_REGISTER_SS;
  Access access = {
      .displacement = instruction->shape.is_rip_relative && !is_stack
                          ? (int64_t)instruction_operand_address(instruction)
                          : memory->mem.disp.value,
      .size = memory->size / BYTE_BITS,
      .base = general_register(memory->mem.base),
      .index = general_register(memory->mem.index),
      .scale_bits = memory->mem.scale ? (uint8_t)__builtin_ctz(memory->mem.scale) : 0,
      .segment = segment == ZYDIS_REGISTER_FS   ? SEGMENT_FS
                 : segment == ZYDIS_REGISTER_GS ? SEGMENT_GS
                                                : SEGMENT_NONE,
      .has_short_address = instruction->shape.has_short_address && !is_stack,
      .reads = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
      .writes = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
  };
  if (is_stack && access.writes)
    access.displacement = -(int64_t)access.size;
  return access;
}

static void add_access(Effects *effects, Access access) {
  if (!access.size || !(access.reads || access.writes) || effects->access_count == MOST_ACCESSES)
    return;
  Access *place = &effects->accesses[effects->access_count++];
  if (place > effects->accesses && access.reads && !place[-1].reads) {
    *place = place[-1];
    place--;
  }
  *place = access;
}

static void note_stack_change(const ZydisDecodedInstruction *decoded, Effects *effects) {
  int size = decoded->operand_width / BYTE_BITS;
  ZydisInstructionCategory category = decoded->meta.category;
  if (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_CALL)
    effects->stack_change = (int8_t)-size;
  else if (category == ZYDIS_CATEGORY_POP)
    effects->stack_change = (int8_t)size;
  if (effects->stack_change)
    effects->written &= ~(1U << RSP);
}

Effects effects_of(const Instruction *instruction) {
  ZydisDecoder decoder;
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Effects effects = {0};
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, instruction->bytes, instruction->shape.length,
                                           &decoded, operands)))
    return effects;
  for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded.operand_count;
       operand++) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
      effects.written |= (uint16_t)(1U << general_register(operand->reg.value));
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || is_hint(&decoded) ||
        (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM && operand->mem.type != ZYDIS_MEMOP_TYPE_VSIB))
      continue;
    Access access = describe(instruction, operand);
    describe_form(&decoded, operands, operand, &access);
    add_access(&effects, access);
    // Zydis does not list the pointers of every string instruction as written.
    if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP)
      effects.written |= 1U << access.base;
  }
  if (!instruction->shape.loads_stack_pointer)
    note_stack_change(&decoded, &effects);
  return effects;
}
