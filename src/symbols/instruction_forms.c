#include "symbols/instruction_forms.h"

#include "base/buckets.h"
#include "base/memory.h"
#include "symbols/disassemble.h"
#include "symbols/x86_code.h"

#include <Zydis/Zydis.h>
#include <limits.h>

// An instruction is described if it is at least one part in so many of the run. So there are at
// most this many.
enum { MOST_FORMS = 50000 };

static bool keeps_frame_pointer(const Function *function, const Code *code) {
  const Str prologue = STR("\x55\x48\x89\xe5"); // push %rbp; mov %rsp,%rbp
  return code->address == function->address &&
         str_starts_with(x86_code_after_landing_pad(code->bytes), prologue);
}

// Compilers that do not optimise get by with the first few registers.
static bool is_spare(ZydisRegister name) {
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return whole == ZYDIS_REGISTER_RBX ||
         (whole >= ZYDIS_REGISTER_R10 && whole <= ZYDIS_REGISTER_R15) ||
         (whole >= ZYDIS_REGISTER_ZMM8 && whole <= ZYDIS_REGISTER_ZMM31);
}

static void describe_memory(const ZydisDecodedOperand *operand, bool has_frame_pointer,
                            Form *form) {
  ZydisRegister base = operand->mem.base, index = operand->mem.index;
  if (is_spare(base) || is_spare(index))
    form->flags |= FORM_USES_SPARE_REGISTER;
  if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
    return;
  form->size = operand->size / CHAR_BIT;
  form->offset = (uint32_t)operand->mem.disp.value;
  form->base = base == ZYDIS_REGISTER_RIP ? 0 : base ? base : index;
  if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
    form->flags |= FORM_READS;
  if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
    form->flags |= FORM_WRITES;
  if (!index && base == (has_frame_pointer ? ZYDIS_REGISTER_RBP : ZYDIS_REGISTER_RSP))
    form->flags |= FORM_IS_IN_FRAME;
}

// By register: whether it holds what was loaded, and nothing has looked at it since.
typedef struct {
  bool is_untouched[ZYDIS_REGISTER_MAX_VALUE + 1];
  uint64_t next_address;
} Loads;

static void follow_copies(Loads *loads, const ZydisDecodedInstruction *instruction,
                          const ZydisDecodedOperand *operands, Form *form) {
  bool is_move =
      instruction->meta.category == ZYDIS_CATEGORY_DATAXFER && !(form->flags & FORM_IS_IN_FRAME);
  for (size_t i = 0; i < instruction->operand_count_visible; i++) {
    if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    bool *is_untouched = &loads->is_untouched[ZydisRegisterGetLargestEnclosing(
        ZYDIS_MACHINE_MODE_LONG_64, operands[i].reg.value)];
    if (is_move && form->flags & FORM_WRITES && *is_untouched)
      form->flags |= FORM_STORES_A_COPY;
    *is_untouched = is_move && form->flags & FORM_READS;
  }
}

static void add_form(Profile *profile, LocationId location, const Code *code,
                     bool has_frame_pointer, Loads *loads) {
  uint64_t address = profile->locations.items[location].address;
  Decoded decoded;
  if (!x86_code_decode(code, address, &decoded))
    return;
  const ZydisDecodedOperand *operands = decoded.operands;
  Form form = {.location = location, .flags = has_frame_pointer ? FORM_HAS_FRAME_POINTER : 0};
  bool is_nop = decoded.instruction.mnemonic == ZYDIS_MNEMONIC_NOP;
  for (size_t i = 0; !is_nop && i < decoded.instruction.operand_count_visible; i++)
    if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
      describe_memory(&operands[i], has_frame_pointer, &form);
    else if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER && is_spare(operands[i].reg.value))
      form.flags |= FORM_USES_SPARE_REGISTER;
  if (loads->next_address != address)
    *loads = (Loads){0};
  loads->next_address = address + decoded.instruction.length;
  follow_copies(loads, &decoded.instruction, operands, &form);
  VEC_PUSH(&profile->forms, form);
}

static bool is_users(const Profile *profile, FunctionId function) {
  ObjectId object = profile->functions.items[function].object;
  return !(profile->objects.items[object].flags & OBJECT_IS_SYSTEM);
}

// Returns the runs of each location, and sets how many make one worth describing.
static int64_t *count_runs(const Profile *profile, int64_t *least) {
  int64_t *runs = memory_new(profile->locations.count, sizeof *runs), total = 0;
  for (size_t row = 0; row < profile->costs.count; row++) {
    runs[profile->costs.items[row].location] += *profile_cost_values(profile, row);
    total += *profile_cost_values(profile, row);
  }
  *least = total / MOST_FORMS + 1;
  return runs;
}

void instruction_forms_add(Profile *profile) {
  if (!disassemble_supports(profile_string(profile, profile->architecture)))
    return;
  AUTO_ARENA Arena arena = {0};
  uint32_t *owners = arena_new(&arena, profile->code.count, sizeof *owners);
  bool *has_frame_pointer = arena_new(&arena, profile->functions.count, sizeof(bool));
  bool is_any_users = false;
  for (size_t row = 0; row < profile->code.count; row++) {
    const Code *code = &profile->code.items[row];
    owners[row] = is_users(profile, code->function) ? code->function : BUCKET_NONE;
    if (owners[row] == BUCKET_NONE)
      continue;
    is_any_users = true;
    has_frame_pointer[code->function] |=
        keeps_frame_pointer(&profile->functions.items[code->function], code);
  }
  if (!is_any_users)
    return;
  Buckets code_rows = buckets_new(&arena, owners, profile->code.count, profile->functions.count);
  Loads loads = {0};
  int64_t least;
  AUTO_FREE int64_t *runs = count_runs(profile, &least);
  for (LocationId id = 1; id < profile->locations.count; id++) {
    if (runs[id] < least)
      continue;
    FunctionId function = profile->locations.items[id].function;
    BUCKET_EACH (row, &code_rows, function)
      add_form(profile, id, &profile->code.items[*row], has_frame_pointer[function], &loads);
  }
}
