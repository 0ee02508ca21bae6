// Mnemonics say what an instruction does more evenly than Zydis's categories, which follow the
// extension that brought it.
#include "symbols/arithmetic_class.h"

#include <string.h>

enum { SSE_BITS = 128 };

typedef const char *const Words[];

static bool starts_with_any(const char *name, Words words) {
  for (; *words; words++)
    if (!strncmp(name, *words, strlen(*words)))
      return true;
  return false;
}

static bool holds_any(const char *name, Words words) {
  for (; *words; words++)
    if (strstr(name, *words))
      return true;
  return false;
}

static bool is_any(const char *name, Words words) {
  for (; *words; words++)
    if (!strcmp(name, *words))
      return true;
  return false;
}

static InstructionClass x87_class(const char *name) {
  if (starts_with_any(name, (Words){"fdiv", "fidiv", "fsqrt", "fprem", NULL}))
    return INSTRUCTION_SCALAR_DIVISION;
  Words moves_and_controls = {"fld",   "fst",   "fxch",   "fcmov", "fn",
                              "fwait", "ffree", "frstor", NULL};
  return starts_with_any(name, moves_and_controls) ? INSTRUCTION_PLAIN : INSTRUCTION_SCALAR_FLOAT;
}

typedef struct {
  unsigned widest_bits; // Of the vector registers; 0 if there is none.
  bool has_memory;
  bool repeats_register; // Its last two operands are the same.
} Operands;

static Operands survey(const ZydisDecodedOperand *operands, size_t count) {
  Operands found = {0};
  for (size_t i = 0; i < count; i++) {
    found.has_memory |= operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    ZydisRegister value = operands[i].reg.value;
    ZydisRegisterClass class = ZydisRegisterGetClass(value);
    if (class != ZYDIS_REGCLASS_MMX && class != ZYDIS_REGCLASS_XMM && class != ZYDIS_REGCLASS_YMM &&
        class != ZYDIS_REGCLASS_ZMM)
      continue;
    unsigned bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, value);
    found.widest_bits = bits > found.widest_bits ? bits : found.widest_bits;
    found.repeats_register = i && i + 1 == count &&
                             operands[i - 1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             operands[i - 1].reg.value == value;
  }
  return found;
}

// Scalar code copies, clears, negates and selects its numbers with whole-register instructions.
static bool is_ambiguous(const char *name, Operands operands) {
  Words copies = {"movap", "movup", "movdqa", "movdqu", NULL};
  Words sign_changes = {"andp", "andnp", "orp", "xorp", "blendvp", NULL};
  return operands.widest_bits <= SSE_BITS &&
         ((starts_with_any(name, copies) && !operands.has_memory) ||
          (starts_with_any(name, (Words){"pxor", NULL}) && operands.repeats_register) ||
          starts_with_any(name, sign_changes));
}

static InstructionClass register_class(const char *name, Operands operands) {
  Words arithmetic = {"add", "sub",   "mul", "div", "sqrt",  "min",    "max",    "cmp",   "comi",
                      "cvt", "round", "rcp", "dpp", "scale", "getexp", "reduce", "range", NULL};
  if (is_any(name, (Words){"movss", "movsd", "movsh", "movd", "movq", "movw", NULL}))
    return INSTRUCTION_PLAIN;
  if (is_ambiguous(name, operands))
    return (InstructionClass)ARITHMETIC_AMBIGUOUS;
  if (name[0] == 'p' || !holds_any(name, arithmetic) || starts_with_any(name, (Words){"gf2", NULL}))
    return INSTRUCTION_VECTOR;
  bool is_scalar = is_any(name + strlen(name) - 2, (Words){"ss", "sd", "sh", NULL}) ||
                   holds_any(name, (Words){"ss2", "sd2", "sh2", NULL});
  if (starts_with_any(name, (Words){"div", "sqrt", NULL}))
    return is_scalar ? INSTRUCTION_SCALAR_DIVISION : INSTRUCTION_VECTOR_DIVISION;
  return is_scalar ? INSTRUCTION_SCALAR_FLOAT : INSTRUCTION_VECTOR_FLOAT;
}

InstructionClass arithmetic_class(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
                                  const ZydisDecodedInstruction *decoded) {
  if (decoded->mnemonic == ZYDIS_MNEMONIC_DIV || decoded->mnemonic == ZYDIS_MNEMONIC_IDIV)
    return INSTRUCTION_DIVISION;
  if (decoded->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
    return INSTRUCTION_STRING;
  if (decoded->meta.isa_ext == ZYDIS_ISA_EXT_BASE ||
      decoded->meta.isa_ext == ZYDIS_ISA_EXT_LONGMODE)
    return INSTRUCTION_PLAIN;
  const char *name = ZydisMnemonicGetString(decoded->mnemonic);
  if (decoded->meta.isa_ext == ZYDIS_ISA_EXT_X87)
    return x87_class(name);
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT_VISIBLE];
  uint8_t count = decoded->operand_count_visible;
  if (!count || ZYAN_FAILED(ZydisDecoderDecodeOperands(decoder, context, decoded, operands, count)))
    return INSTRUCTION_PLAIN;
  Operands found = survey(operands, count);
  // A conversion from memory to an integer register names no vector register.
  if (!found.widest_bits && !strstr(name, "cvt"))
    return INSTRUCTION_PLAIN;
  return register_class(name + (name[0] == 'v'), found);
}

// Returns what an ambiguous instruction beyond this one becomes. `none` stands for no hint.
static uint8_t pass_hint(uint8_t *class, uint8_t hint, uint8_t none) {
  if (*class == ARITHMETIC_AMBIGUOUS)
    *class = hint;
  else if (instruction_is_vector(*class))
    return INSTRUCTION_VECTOR;
  else if (*class == INSTRUCTION_SCALAR_FLOAT || *class == INSTRUCTION_SCALAR_DIVISION)
    return INSTRUCTION_PLAIN;
  else if (*class != INSTRUCTION_PLAIN)
    return none;
  return hint;
}

void arithmetic_settle(uint8_t *classes, size_t count) {
  uint8_t hint = ARITHMETIC_AMBIGUOUS;
  for (size_t i = count; i--;)
    hint = pass_hint(&classes[i], hint, ARITHMETIC_AMBIGUOUS);
  hint = INSTRUCTION_PLAIN;
  for (size_t i = 0; i < count; i++)
    hint = pass_hint(&classes[i], hint, INSTRUCTION_PLAIN);
}
