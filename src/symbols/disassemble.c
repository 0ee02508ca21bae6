#include "symbols/disassemble.h"

#include "base/memory.h"
#include "symbols/arithmetic_class.h"
#include "symbols/x86_code.h"

#include <Zydis/Zydis.h>
#include <glib.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MNEMONIC_WIDTH = 6, MNEMONIC_SIZE = 32 };
enum { MODRM_REGISTER = 3, X87_TO_REGISTER = 0xdc, X87_AND_POP = 0xde };

bool disassemble_supports(Str architecture) {
  return str_equal(architecture, STR("x86-64"));
}

size_t disassemble_size(Str bytes) {
  ZydisDecoder decoder = x86_code_decoder();
  ZydisDecodedInstruction instruction;
  if (ZYAN_FAILED(
          ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.data, bytes.size, &instruction)))
    return 0;
  return instruction.length;
}

InstructionClass disassemble_class(Str bytes) {
  ZydisDecoder decoder = x86_code_decoder();
  ZydisDecoderContext context;
  ZydisDecodedInstruction instruction;
  if (!bytes.size || ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes.data,
                                                               bytes.size, &instruction)))
    return INSTRUCTION_UNKNOWN;
  bool is_direct = instruction.raw.imm[0].is_relative;
  switch (instruction.meta.category) {
  case ZYDIS_CATEGORY_UNCOND_BR:
    return is_direct ? INSTRUCTION_JUMP : INSTRUCTION_INDIRECT_JUMP;
  case ZYDIS_CATEGORY_COND_BR:
    return INSTRUCTION_CONDITIONAL_JUMP;
  case ZYDIS_CATEGORY_CALL:
    return is_direct ? INSTRUCTION_CALL : INSTRUCTION_INDIRECT_CALL;
  case ZYDIS_CATEGORY_RET:
    return INSTRUCTION_RETURN;
  case ZYDIS_CATEGORY_SYSCALL:
    return INSTRUCTION_SYSTEM_CALL;
  default:
    return arithmetic_class(&decoder, &context, &instruction);
  }
}

static ZydisFormatter new_formatter(void) {
  static const struct {
    ZydisFormatterProperty property;
    ZyanUPointer value;
  } settings[] = {
      {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
      {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
      {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
      {ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_UNSIGNED},
  };
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    ZydisFormatterSetProperty(&formatter, settings[i].property, settings[i].value);
  return formatter;
}

static const char *size_suffix(unsigned bits) {
  static const char *const by_bytes[] = {[1] = "b", [2] = "w", [4] = "l", [8] = "q"};
  size_t bytes = bits / CHAR_BIT;
  return bytes < COUNT_OF(by_bytes) && by_bytes[bytes] ? by_bytes[bytes] : "";
}

static const char *x87_suffix(const Decoded *decoded) {
  static const char *const of_floats[] = {[4] = "s", [8] = "l", [10] = "t"};
  static const char *const of_integers[] = {[2] = "s", [4] = "l", [8] = "ll"};
  const ZydisDecodedOperand *operand = &decoded->operands[0];
  for (size_t i = 1; i < decoded->instruction.operand_count; i++)
    if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
      operand = &decoded->operands[i];
  if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
    return "";
  size_t bytes = operand->size / CHAR_BIT;
  const char *suffix = NULL;
  if (g_str_has_prefix(ZydisMnemonicGetString(decoded->instruction.mnemonic), "fi"))
    suffix = bytes < COUNT_OF(of_integers) ? of_integers[bytes] : NULL;
  else if (operand->element_type != ZYDIS_ELEMENT_TYPE_LONGBCD)
    suffix = bytes < COUNT_OF(of_floats) ? of_floats[bytes] : NULL;
  return suffix ? suffix : "";
}

// AT&T syntax swaps "sub" with "subr", and "div" with "divr", where the result goes to %st(i).
static const char *x87_name(const ZydisDecodedInstruction *instruction, const char *name) {
  static const char *const pairs[][2] = {
      {"fsub", "fsubr"}, {"fsubp", "fsubrp"}, {"fdiv", "fdivr"}, {"fdivp", "fdivrp"}};
  bool is_swapped = instruction->raw.modrm.mod == MODRM_REGISTER &&
                    (instruction->opcode == X87_TO_REGISTER || instruction->opcode == X87_AND_POP);
  for (size_t i = 0; is_swapped && i < 2 * COUNT_OF(pairs); i++)
    if (!strcmp(name, pairs[i / 2][i % 2]))
      return pairs[i / 2][1 - i % 2];
  return name;
}

// An integer instruction names its size when no register operand shows it.
static const char *operand_suffix(const Decoded *decoded) {
  switch (decoded->instruction.meta.category) {
  case ZYDIS_CATEGORY_BINARY:
  case ZYDIS_CATEGORY_BITBYTE:
  case ZYDIS_CATEGORY_DATAXFER:
  case ZYDIS_CATEGORY_LOGICAL:
  case ZYDIS_CATEGORY_ROTATE:
  case ZYDIS_CATEGORY_SHIFT:
  case ZYDIS_CATEGORY_WIDENOP:
    break;
  case ZYDIS_CATEGORY_X87_ALU:
    return x87_suffix(decoded);
  default:
    return "";
  }
  const ZydisDecodedOperand *operands = decoded->operands;
  bool register_shows_size = decoded->instruction.operand_count_visible > 1 &&
                             operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             operands[1].visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
                             decoded->instruction.mnemonic != ZYDIS_MNEMONIC_NOP;
  if (operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY || register_shows_size)
    return "";
  return size_suffix(operands[0].size);
}

// Zydis keeps Intel's mnemonics, and spells conditions as "nz" where objdump has "ne".
static void write_mnemonic(const Decoded *decoded, char text[MNEMONIC_SIZE]) {
  static const char *const renamed[][2] = {
      {"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"},
      {"cwd", "cwtd"}, {"cdq", "cltd"},  {"cqo", "cqto"},
  };
  static const char *const conditions[][2] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
                                              {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
  static const char *const conditional[] = {"j", "set", "cmov"};
  ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
  const char *name = ZydisMnemonicGetString(mnemonic);
  const ZydisDecodedOperand *operands = decoded->operands;
  if (mnemonic == ZYDIS_MNEMONIC_MOVZX || mnemonic == ZYDIS_MNEMONIC_MOVSX ||
      mnemonic == ZYDIS_MNEMONIC_MOVSXD) {
    snprintf(text, MNEMONIC_SIZE, "%.4s%s%s", name, size_suffix(operands[1].size),
             size_suffix(operands[0].size));
    return;
  }
  if (decoded->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP) {
    snprintf(text, MNEMONIC_SIZE, "%.4s%s", name, size_suffix(decoded->instruction.operand_width));
    return;
  }
  name = x87_name(&decoded->instruction, name);
  if (mnemonic == ZYDIS_MNEMONIC_MOV && decoded->instruction.raw.imm[0].size == 64)
    name = "movabs";
  for (size_t i = 0; i < COUNT_OF(renamed); i++)
    if (!strcmp(name, renamed[i][0]))
      name = renamed[i][1];
  snprintf(text, MNEMONIC_SIZE, "%s%s", name, operand_suffix(decoded));
  for (size_t i = 0; i < COUNT_OF(conditional); i++) {
    size_t stem = strlen(conditional[i]);
    for (size_t j = 0; j < COUNT_OF(conditions) && !strncmp(name, conditional[i], stem); j++)
      if (!strcmp(name + stem, conditions[j][0]))
        snprintf(text, MNEMONIC_SIZE, "%s%s", conditional[i], conditions[j][1]);
  }
}

static void append(Disassembly *result, const char *text) {
  size_t used = strlen(result->text);
  snprintf(result->text + used, sizeof result->text - used, "%s", text);
}

static void append_token(Disassembly *result, ZydisTokenType type, const char *value) {
  char stack_register[] = "%st(0)";
  if (type == ZYDIS_TOKEN_REGISTER && g_str_has_prefix(value, "%st") && value[strlen("%st")]) {
    stack_register[strlen("%st(")] = value[strlen("%st")];
    value = stack_register;
  }
  append(result, value);
}

static bool is_indirect_branch(const Decoded *decoded) {
  ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
  return (mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_CALL) &&
         decoded->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static void start_operands(const Decoded *decoded, Disassembly *result) {
  while (strlen(result->text) < MNEMONIC_WIDTH)
    append(result, " ");
  append(result, is_indirect_branch(decoded) ? " *" : " ");
}

static void write_text(const Decoded *decoded, uint64_t address, Disassembly *result) {
  ZydisFormatter formatter = new_formatter();
  char buffer[4 * DISASSEMBLY_TEXT_SIZE];
  ZydisFormatterTokenConst *token;
  if (ZYAN_FAILED(
          ZydisFormatterTokenizeInstruction(&formatter, &decoded->instruction, decoded->operands,
                                            decoded->instruction.operand_count_visible, buffer,
                                            sizeof buffer, address, &token, NULL))) {
    append(result, ZydisMnemonicGetString(decoded->instruction.mnemonic));
    return;
  }
  bool in_operands = false;
  bool after_mnemonic = false;
  do {
    ZydisTokenType type;
    ZyanConstCharPointer value;
    ZydisFormatterTokenGetValue(token, &type, &value);
    if (type == ZYDIS_TOKEN_MNEMONIC) {
      char mnemonic[MNEMONIC_SIZE];
      write_mnemonic(decoded, mnemonic);
      append(result, after_mnemonic ? "" : mnemonic);
      after_mnemonic = true;
    } else if (type != ZYDIS_TOKEN_WHITESPACE || !after_mnemonic) {
      if (after_mnemonic && !in_operands)
        start_operands(decoded, result);
      in_operands = after_mnemonic;
      append_token(result, type, value);
    }
  } while (ZYAN_SUCCESS(ZydisFormatterTokenNext(&token)));
}

static void find_target(const Decoded *decoded, uint64_t address, Disassembly *result) {
  for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &decoded->operands[i];
    bool is_branch = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
    bool is_memory =
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;
    if ((is_branch || is_memory) && ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(
                                        &decoded->instruction, operand, address, &result->target)))
      result->target_kind = is_branch ? TARGET_BRANCH : TARGET_MEMORY;
  }
}

bool disassemble_instruction(const Code *code, uint64_t address, Disassembly *result) {
  if (address < code->address || address - code->address >= code->bytes.size)
    return false;
  *result = (Disassembly){.size = 1};
  Decoded decoded;
  if (!x86_code_decode(code, address, &decoded)) {
    append(result, "(bad)");
    return true;
  }
  result->size = decoded.instruction.length;
  // The register that a long nop encodes means nothing.
  if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_NOP &&
      decoded.instruction.operand_count_visible > 1)
    decoded.instruction.operand_count_visible = 1;
  write_text(&decoded, address, result);
  find_target(&decoded, address, result);
  return true;
}
