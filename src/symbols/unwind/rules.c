#include "symbols/unwind/rules.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

#include <dwarf.h>

// The dynamic loader's entry has no unwind data, and makes its calls within this many bytes.
enum { ENTRY_CODE_SIZE = 128, NO_TARGET = REGISTER_COUNT };

struct UnwindRules {
  Binary *binary;
  const Machine *machine;
  Elf *elf, *debug_elf;
  Dwarf *debug;
  Dwarf_CFI *eh_frame;
  bool has_sought_debug_frame;
  const FrameRule *guess;
  FrameRule *draft; // With room for every register.
  VEC(const FrameRule *) shared;
  Map by_hash;
  Arena arena;
};

static size_t size_of_rule(size_t saved_count) {
  return sizeof(FrameRule) + saved_count * sizeof(Recipe);
}

static Recipe at_frame(unsigned target, int offset) {
  return (Recipe){.kind = RECIPE_AT_FRAME, .target = (uint8_t)target, .offset = offset};
}

static Recipe in_register(unsigned target, unsigned base, int offset) {
  return (Recipe){
      .kind = RECIPE_REGISTER, .target = (uint8_t)target, .base = (uint8_t)base, .offset = offset};
}

const FrameRule *unwind_rule_guess(Arena *arena, const Machine *machine) {
  int word = machine->word_size;
  FrameRule *rule = arena_new(arena, 1, size_of_rule(1));
  *rule = (FrameRule){.machine = machine,
                      .frame_address = in_register(NO_TARGET, machine->frame_pointer, 2 * word),
                      .return_address = at_frame(NO_TARGET, -word),
                      .flags = RULE_IS_GUESS,
                      .saved_count = 1};
  rule->saved[0] = at_frame(machine->frame_pointer, -2 * word);
  return rule;
}

void unwind_rule_make_frameless(FrameRule *rule, const Machine *machine) {
  int pushed = machine->calls_push ? machine->word_size : 0;
  *rule = (FrameRule){
      .machine = machine,
      .frame_address = in_register(NO_TARGET, machine->stack_pointer, pushed),
      .return_address =
          pushed ? at_frame(NO_TARGET, -pushed) : in_register(NO_TARGET, machine->link_register, 0),
  };
}

UnwindRules *unwind_rules_open(Binary *binary) {
  const ElfFile *file = binary_file(binary);
  const Machine *machine = machine_of_elf(file->header.e_machine);
  if (!machine)
    return NULL;
  UnwindRules *rules = memory_new(1, sizeof *rules);
  *rules = (UnwindRules){.binary = binary, .machine = machine};
  rules->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
  rules->eh_frame = rules->elf ? dwarf_getcfi_elf(rules->elf) : NULL;
  rules->guess = unwind_rule_guess(&rules->arena, machine);
  rules->draft = arena_new(&rules->arena, 1, size_of_rule(REGISTER_COUNT));
  return rules;
}

void unwind_rules_close(UnwindRules *rules) {
  if (!rules)
    return;
  dwarf_cfi_end(rules->eh_frame);
  dwarf_end(rules->debug);
  elf_end(rules->elf);
  elf_end(rules->debug_elf);
  VEC_FREE(&rules->shared);
  map_free(&rules->by_hash);
  arena_free(&rules->arena);
  free(rules);
}

// Hides the other debug sections, all of which libdw would inflate. Our view of the file is
// private.
static Dwarf *open_debug_frame(Elf *elf) {
  GElf_Shdr header;
  bool is_there = false;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const char *name = gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : "";
    if (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame")) {
      is_there = true;
    } else if (strstr(name, "debug_")) {
      header.sh_type = SHT_NOBITS;
      gelf_update_shdr(section, &header);
    }
  }
  return is_there ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

static Dwarf_Frame *find_row(UnwindRules *rules, uint64_t address) {
  Dwarf_Frame *row;
  if (dwarf_cfi_addrframe(rules->eh_frame, address, &row) == 0)
    return row;
  if (!rules->has_sought_debug_frame) {
    rules->has_sought_debug_frame = true;
    rules->debug_elf =
        elf_begin(binary_debug_file(rules->binary)->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    rules->debug = open_debug_frame(rules->debug_elf);
  }
  return dwarf_cfi_addrframe(dwarf_getcfi(rules->debug), address, &row) == 0 ? row : NULL;
}

static bool is_short(Dwarf_Word offset) {
  return (int64_t)offset == (int32_t)offset;
}

// libdw words every rule as an expression. Those that it makes up for simple rules do not last,
// so each of their forms is recognised here.
static Recipe to_recipe(unsigned target, const Dwarf_Op *operations, size_t count, bool is_value,
                        bool lasts) {
  const Recipe unusable = {.kind = RECIPE_EXPRESSION, .target = (uint8_t)target};
  if (count && operations[count - 1].atom == DW_OP_stack_value) {
    is_value = true;
    count--;
  }
  if (!count || count > UINT8_MAX)
    return unusable;
  const Dwarf_Op *first = operations, *last = &operations[count - 1];
  if (count == 1 && first->number < REGISTER_COUNT && is_short(first->number2) &&
      (first->atom == DW_OP_regx || (first->atom == DW_OP_bregx && is_value)))
    return in_register(target, (unsigned)first->number,
                       first->atom == DW_OP_bregx ? (int)first->number2 : 0);
  bool adds = count == 2 && last->atom == DW_OP_plus_uconst && is_short(last->number);
  if (first->atom == DW_OP_call_frame_cfa && (count == 1 || adds))
    return (Recipe){.kind = is_value ? RECIPE_FRAME : RECIPE_AT_FRAME,
                    .target = (uint8_t)target,
                    .offset = adds ? (int32_t)last->number : 0};
  if (!lasts)
    return unusable;
  return (Recipe){.kind = is_value ? RECIPE_EXPRESSION : RECIPE_AT_EXPRESSION,
                  .target = (uint8_t)target,
                  .operations = operations,
                  .operation_count = (uint8_t)count};
}

// A register that keeps its value is in itself.
static Recipe read_recipe(Dwarf_Frame *row, unsigned column, unsigned target) {
  Dwarf_Op room[3], *operations = NULL;
  size_t count = 0;
  if (dwarf_frame_register(row, (int)column, room, &operations, &count) != 0 || count)
    return to_recipe(target, operations, count, false, operations != room);
  if (!operations && column < REGISTER_COUNT)
    return in_register(target, column, 0);
  return (Recipe){.kind = RECIPE_UNDEFINED, .target = (uint8_t)target};
}

static bool read_row(const Machine *machine, Dwarf_Frame *row, FrameRule *rule) {
  bool is_signal_frame;
  int column = dwarf_frame_info(row, NULL, NULL, &is_signal_frame);
  Dwarf_Op *operations;
  size_t count;
  if (column < 0 || dwarf_frame_cfa(row, &operations, &count) != 0 || !count)
    return false;
  *rule = (FrameRule){
      .machine = machine,
      .frame_address =
          to_recipe(NO_TARGET, operations, count, true, operations->atom != DW_OP_bregx),
      .return_address = read_recipe(row, (unsigned)column, NO_TARGET),
      .flags = is_signal_frame ? RULE_IS_SIGNAL_FRAME : 0,
  };
  for (unsigned number = 0; number < machine->register_count; number++) {
    // Only a signal saves the others, and the interrupted code may have its frame address in one.
    bool is_stack_pointer = number == machine->stack_pointer;
    if (!is_signal_frame && !is_stack_pointer && !(machine->preserved >> number & 1))
      continue;
    // libdw's defaults leave some preserved registers undefined.
    Recipe recipe = read_recipe(row, number, number);
    bool is_default = recipe.kind == RECIPE_UNDEFINED ||
                      (recipe.kind == RECIPE_REGISTER && recipe.base == number && !recipe.offset) ||
                      (is_stack_pointer && recipe.kind == RECIPE_FRAME && !recipe.offset);
    if (!is_default)
      rule->saved[rule->saved_count++] = recipe;
  }
  return true;
}

// Stubs and a function's first instruction have no frame, and the program's entry has no caller.
static bool deduce_rule(UnwindRules *rules, uint64_t address, FrameRule *rule) {
  unwind_rule_make_frameless(rule, rules->machine);
  CodeRange range = binary_range_at(rules->binary, address);
  const Symbol *symbol = binary_symbol_at(rules->binary, range.entry);
  uint64_t entry = binary_file(rules->binary)->header.e_entry;
  bool is_other_function = range.entry != entry && symbol && symbol->size;
  if (entry && address - entry < ENTRY_CODE_SIZE && !is_other_function) {
    rule->return_address = (Recipe){.kind = RECIPE_UNDEFINED};
    return true;
  }
  return range.kind == RANGE_STUBS || (symbol && address == range.entry);
}

static const FrameRule *share(UnwindRules *rules, const FrameRule *rule) {
  Str bytes = {(const char *)rule, size_of_rule(rule->saved_count)};
  uint32_t *id = map_slot(&rules->by_hash, (MapKey){hash_str(bytes), bytes.size});
  if (*id == MAP_ABSENT || memcmp(rules->shared.items[*id], bytes.data, bytes.size) != 0) {
    void *copy = memcpy(arena_new(&rules->arena, 1, bytes.size), bytes.data, bytes.size);
    *id = (uint32_t)VEC_PUSH(&rules->shared, copy);
  }
  return rules->shared.items[*id];
}

const FrameRule *unwind_rules_find(UnwindRules *rules, uint64_t address) {
  AUTO_FREE Dwarf_Frame *row = find_row(rules, address);
  bool is_known = (row && read_row(rules->machine, row, rules->draft)) ||
                  deduce_rule(rules, address, rules->draft);
  return is_known ? share(rules, rules->draft) : rules->guess;
}
