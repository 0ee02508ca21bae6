#include "translator/x86/shape.h"

#include "symbols/arithmetic_class.h"
#include "translator/x86/encode.h"
#include "translator/x86/opcodes.h"

static bool has_memory_operand(const ZydisDecodedInstruction *decoded) {
  return (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded->raw.modrm.mod != MODE_REGISTER;
}

static bool uses_gs(const ZydisDecodedInstruction *decoded) {
  if (decoded->mnemonic == ZYDIS_MNEMONIC_RDGSBASE || decoded->mnemonic == ZYDIS_MNEMONIC_WRGSBASE)
    return true;
  bool is_only_a_prefix =
      decoded->mnemonic == ZYDIS_MNEMONIC_LEA ||
      (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && !has_memory_operand(decoded));
  return decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS && !is_only_a_prefix;
}

// Loading the selector, and operands that one `lea` cannot stand for.
static bool uses_gs_beyond_rewriting(const ZydisDecodedInstruction *decoded) {
  enum { SEGMENT_GS = 5, MOVE_TO_SEGMENT = 0x8e, POP_GS = 0xa9 };
  if (decoded->mnemonic == ZYDIS_MNEMONIC_LGS ||
      (decoded->mnemonic == ZYDIS_MNEMONIC_POP && decoded->opcode == POP_GS) ||
      (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && decoded->opcode == MOVE_TO_SEGMENT &&
       decoded->raw.modrm.reg == SEGMENT_GS))
    return true;
  ZydisInstructionCategory category = decoded->meta.category;
  return uses_gs(decoded) &&
         (!(decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) ||
          (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && decoded->address_width != 64) ||
          decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ||
          category == ZYDIS_CATEGORY_AVX2GATHER || category == ZYDIS_CATEGORY_GATHER ||
          category == ZYDIS_CATEGORY_SCATTER);
}

static Flow flow_of(const ZydisDecodedInstruction *decoded) {
  if (uses_gs_beyond_rewriting(decoded) || decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
    return FLOW_UNSUPPORTED;
  bool is_direct = decoded->raw.imm[0].is_relative;
  switch (decoded->mnemonic) {
  case ZYDIS_MNEMONIC_JMP:
    return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
  case ZYDIS_MNEMONIC_CALL:
    return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
  case ZYDIS_MNEMONIC_RET:
    return FLOW_RETURN;
  case ZYDIS_MNEMONIC_SYSCALL:
    return FLOW_SYSTEM_CALL;
  case ZYDIS_MNEMONIC_XBEGIN:
    return FLOW_TRANSACTION;
  case ZYDIS_MNEMONIC_JRCXZ:
  case ZYDIS_MNEMONIC_JECXZ:
  case ZYDIS_MNEMONIC_LOOP:
  case ZYDIS_MNEMONIC_LOOPE:
  case ZYDIS_MNEMONIC_LOOPNE:
    return FLOW_COUNTED_BRANCH;
  case ZYDIS_MNEMONIC_UD0:
  case ZYDIS_MNEMONIC_UD1:
  case ZYDIS_MNEMONIC_UD2:
  case ZYDIS_MNEMONIC_HLT:
  case ZYDIS_MNEMONIC_INT:
  case ZYDIS_MNEMONIC_INT1:
  case ZYDIS_MNEMONIC_INT3:
    return FLOW_TRAP;
  case ZYDIS_MNEMONIC_SYSENTER:
  case ZYDIS_MNEMONIC_IRET:
  case ZYDIS_MNEMONIC_IRETD:
  case ZYDIS_MNEMONIC_IRETQ:
    return FLOW_UNSUPPORTED;
  default:
    return is_direct ? FLOW_BRANCH : FLOW_NEXT;
  }
}

// Only instructions whose every flag is defined, whatever their operands, end a
// flag's life: a shift by zero or a rep of no rounds leaves the flags alone.
static uint16_t flags_always_written(const ZydisDecodedInstruction *decoded) {
  switch (decoded->mnemonic) {
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
  case ZYDIS_MNEMONIC_CMP:
  case ZYDIS_MNEMONIC_NEG:
  case ZYDIS_MNEMONIC_COMISS:
  case ZYDIS_MNEMONIC_COMISD:
  case ZYDIS_MNEMONIC_UCOMISS:
  case ZYDIS_MNEMONIC_UCOMISD:
  // The manuals leave the adjust flag undefined after these; processors clear it.
  case ZYDIS_MNEMONIC_AND:
  case ZYDIS_MNEMONIC_OR:
  case ZYDIS_MNEMONIC_XOR:
  case ZYDIS_MNEMONIC_TEST:
    return FLAGS_ARITHMETIC;
  case ZYDIS_MNEMONIC_INC:
  case ZYDIS_MNEMONIC_DEC:
    return FLAGS_ARITHMETIC & ~ZYDIS_CPUFLAG_CF;
  default:
    return 0;
  }
}

static bool may_fault(const ZydisDecodedInstruction *decoded) {
  enum { FIRST_ABSOLUTE_MOVE = 0xa0, LAST_ABSOLUTE_MOVE = 0xa3 };
  if (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && decoded->opcode >= FIRST_ABSOLUTE_MOVE &&
      decoded->opcode <= LAST_ABSOLUTE_MOVE)
    return true;
  if (decoded->mnemonic == ZYDIS_MNEMONIC_DIV || decoded->mnemonic == ZYDIS_MNEMONIC_IDIV)
    return true;
  switch (decoded->meta.category) {
  case ZYDIS_CATEGORY_NOP:
  case ZYDIS_CATEGORY_WIDENOP:
  case ZYDIS_CATEGORY_CET:
  case ZYDIS_CATEGORY_UNCOND_BR:
    return false;
  case ZYDIS_CATEGORY_BINARY:
  case ZYDIS_CATEGORY_LOGICAL:
  case ZYDIS_CATEGORY_DATAXFER:
  case ZYDIS_CATEGORY_SHIFT:
  case ZYDIS_CATEGORY_CONVERT:
    return has_memory_operand(decoded) || (decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
  default:
    return decoded->mnemonic != ZYDIS_MNEMONIC_LEA;
  }
}

static bool loads_stack_pointer(const ZydisDecodedInstruction *decoded, uint8_t rex) {
  const ZydisDecodedInstructionRaw *raw = &decoded->raw;
  if (decoded->mnemonic == ZYDIS_MNEMONIC_POP)
    return decoded->opcode == (OPCODE_POP_REGISTER | RSP) && !(rex & REX_B);
  bool is_direct = raw->modrm.mod == MODE_REGISTER;
  unsigned field = raw->modrm.reg | (rex & REX_R ? R8 : 0);
  unsigned base = (!is_direct && raw->modrm.rm == RM_SIB ? raw->sib.base : raw->modrm.rm) |
                  (rex & REX_B ? R8 : 0);
  if (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG)
    return decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM
               ? field == RSP || (is_direct && base == RSP)
               : decoded->opcode == (OPCODE_NOP | RSP) && !(rex & REX_B);
  if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA)
    return field == RSP && base != RSP && (base != RBP || raw->modrm.mod == MODE_NO_DISPLACEMENT);
  if (decoded->mnemonic != ZYDIS_MNEMONIC_MOV)
    return false;
  if (decoded->opcode == STORE)
    return is_direct && base == RSP && field != RBP;
  return decoded->opcode == LOAD && field == RSP && !(is_direct && base == RBP);
}

// VEX, XOP and EVEX keep these fields inverted, in the same places.
static void read_extensions(const ZydisDecodedInstruction *decoded, const uint8_t *bytes,
                            Shape *shape) {
  const ZydisDecodedInstructionRaw *raw = &decoded->raw;
  const uint8_t *prefix = bytes + raw->prefix_count;
  if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
      decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW) {
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_REX)
      shape->rex = bytes[raw->rex.offset] & (REX_W | REX_R | REX_X | REX_B);
  } else if (prefix[0] == PREFIX_VEX_2) {
    shape->rex = ~prefix[1] >> 5 & REX_R;
    shape->vex_register = ~prefix[1] >> 3 & 7;
  } else {
    shape->rex = ~prefix[1] >> 5 & (REX_R | REX_X | REX_B);
    shape->vex_register = ~prefix[2] >> 3 & 7;
  }
}

static bool may_store(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
                      const ZydisDecodedInstruction *decoded) {
  ZydisDecodedOperand first;
  return decoded->operand_count > 0 &&
         ZYAN_SUCCESS(ZydisDecoderDecodeOperands(decoder, context, decoded, &first, 1)) &&
         first.type == ZYDIS_OPERAND_TYPE_MEMORY &&
         first.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && first.mem.base != ZYDIS_REGISTER_RSP;
}

Shape shape_of(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
               const ZydisDecodedInstruction *decoded, const uint8_t *bytes) {
  const ZydisDecodedInstructionRaw *raw = &decoded->raw;
  Shape shape = {
      .flags_read = decoded->cpu_flags ? decoded->cpu_flags->tested & FLAGS_ARITHMETIC : 0,
      .flags_written = flags_always_written(decoded),
      .length = decoded->length,
      .flow = flow_of(decoded),
      .arithmetic = arithmetic_class(decoder, context, decoded),
      .opcode = decoded->opcode,
      .prefix_count = raw->prefix_count,
      .modrm_offset = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM ? raw->modrm.offset : 0,
      .immediate_offset = raw->imm[0].offset,
      .immediate_size = raw->imm[0].size / 8,
      .is_rip_relative =
          raw->disp.size && raw->modrm.mod == MODE_NO_DISPLACEMENT && raw->modrm.rm == RM_RIP,
      .is_wide_lea = decoded->mnemonic == ZYDIS_MNEMONIC_LEA && decoded->operand_width == 64,
      .has_fs_prefix = (decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS) != 0,
      .has_short_address = decoded->address_width == 32,
      .uses_gs = uses_gs(decoded),
      .may_fault = may_fault(decoded),
      .may_store = may_store(decoder, context, decoded),
  };
  read_extensions(decoded, bytes, &shape);
  shape.loads_stack_pointer = loads_stack_pointer(decoded, shape.rex);
  return shape;
}
