#include "symbols/operations.h"

#include "symbols/x86_code.h"

#include <Zydis/Zydis.h>
#include <string.h>

static bool decode(const Operations *code, uint64_t address, Decoded *decoded) {
  for (const Code *run = code->first; run < code->end; run++)
    if (run->function == code->function && address - run->address < run->bytes.size)
      return x86_code_decode(run, address, decoded);
  return false;
}

static bool sets_frame_pointer(const Operations *code, uint64_t address) {
  enum { LONGEST_PROLOGUE = 6 };
  Decoded next;
  for (int i = 0; i < LONGEST_PROLOGUE && decode(code, address, &next); i++) {
    if (next.instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
        next.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        next.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        next.operands[0].reg.value == ZYDIS_REGISTER_RBP &&
        next.operands[1].reg.value == ZYDIS_REGISTER_RSP)
      return true;
    address += next.instruction.length;
  }
  return false;
}

Operations operations_of(const Profile *profile, FunctionId function) {
  Operations code = {.function = function};
  VEC_EACH (run, &profile->code) {
    if (run->function == function) {
      code.first = code.first ? code.first : run;
      code.end = run + 1;
    }
  }
  code.has_frame_pointer = sets_frame_pointer(&code, profile->functions.items[function].address);
  return code;
}

static Holder register_holder(ZydisRegister name) {
  if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_K0)
    return HOLDER_NONE;
  if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_FLAGS)
    return HOLDER_FLAGS;
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return HOLDER_FLAGS + (whole ? whole : name);
}

// Returns HOLDER_NONE for an element.
static Holder variable_holder(const Operations *code, const ZydisDecodedOperandMem *memory,
                              uint64_t next_address) {
  enum { REGISTER_BITS = 16 };
  bool is_global = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_NONE;
  bool is_local = memory->base == ZYDIS_REGISTER_RSP ||
                  (memory->base == ZYDIS_REGISTER_RBP && code->has_frame_pointer);
  if (memory->index != ZYDIS_REGISTER_NONE || (!is_global && !is_local))
    return HOLDER_NONE;
  uint64_t offset = memory->disp.value + (memory->base == ZYDIS_REGISTER_RIP ? next_address : 0);
  return offset << REGISTER_BITS | (ZYDIS_REGISTER_MAX_VALUE + HOLDER_FLAGS + 1 + memory->base);
}

static void add_holder(Holder *list, uint32_t *count, Holder holder) {
  for (uint32_t i = 0; i < *count; i++)
    if (list[i] == holder)
      return;
  if (holder != HOLDER_NONE && *count < MOST_HOLDERS)
    list[(*count)++] = holder;
}

static void add_operand(Operation *operation, const Operations *code,
                        const ZydisDecodedOperand *operand, uint64_t next_address) {
  bool reads = operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
  bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
  Holder holder = HOLDER_NONE;
  operation->has_constant |= operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    holder = register_holder(operand->reg.value);
  } else if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) {
    return;
  } else if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
    add_holder(operation->sources, &operation->source_count, register_holder(operand->mem.base));
    add_holder(operation->sources, &operation->source_count, register_holder(operand->mem.index));
  } else if (!(holder = variable_holder(code, &operand->mem, next_address))) {
    operation->loads |= reads;
    operation->stores |= writes;
    operation->base = register_holder(operand->mem.base);
    operation->index = register_holder(operand->mem.index);
  }
  // A shift may leave the flags as they were, but does not depend on them.
  if (reads && !(writes && holder == HOLDER_FLAGS))
    add_holder(operation->sources, &operation->source_count, holder);
  if (writes)
    add_holder(operation->results, &operation->result_count, holder);
}

static bool clears_register(const Decoded *decoded, const Operation *operation) {
  const char *name = ZydisMnemonicGetString(decoded->instruction.mnemonic);
  int last = decoded->instruction.operand_count_visible - 1;
  return strstr(name, "xor") && operation->source_count == 1 && !operation->loads &&
         decoded->operands[last].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

Operation operation_at(const Operations *code, uint64_t address) {
  Decoded decoded;
  if (!decode(code, address, &decoded) || decoded.instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
    return (Operation){0};
  ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
  if (decoded.instruction.meta.category == ZYDIS_CATEGORY_COND_BR)
    return (Operation){OPERATION_BRANCH, .is_for_equality = mnemonic == ZYDIS_MNEMONIC_JZ ||
                                                            mnemonic == ZYDIS_MNEMONIC_JNZ};
  if (decoded.instruction.meta.category == ZYDIS_CATEGORY_CALL)
    return (Operation){
        OPERATION_CALL, .result_count = 2,
        .results = {register_holder(ZYDIS_REGISTER_RAX), register_holder(ZYDIS_REGISTER_XMM0)}};
  const char *name = ZydisMnemonicGetString(mnemonic);
  Operation operation = {.multiplies =
                             strstr(name, "mul") || str_starts_with(str_from(name), STR("vf")),
                         .subtracts = strstr(name, "sub")};
  for (int i = 0; i < decoded.instruction.operand_count; i++)
    add_operand(&operation, code, &decoded.operands[i], address + decoded.instruction.length);
  if (clears_register(&decoded, &operation))
    operation.source_count = 0;
  if (operation.result_count == 1 && operation.results[0] == HOLDER_FLAGS && !operation.stores)
    operation.kind = OPERATION_COMPARE;
  return operation;
}
