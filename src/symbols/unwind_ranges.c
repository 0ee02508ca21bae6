// libdw splits the table into entries, but finds their addresses and rows only by
// a search for each address, which is far too slow for a whole file.
#include "symbols/unwind_ranges.h"

#include "symbols/by_address.h"
#include "symbols/cursor.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>

enum { X86_64_RSP = 7, X86_64_RETURN_ADDRESS = 16, X86_NOP = 0x90 };
enum { ENCODING_FORMAT = 0x0f, ENCODING_BASE = 0x70, OPCODE_HIGH_BITS = 0xc0 };

typedef struct {
  const ElfFile *file;
  Elf_Data data;
  uint64_t address;
} Table;

// What the first row says of the canonical frame address.
typedef struct {
  uint64_t base_register, offset;
  bool is_outermost;
} FirstRow;

typedef struct {
  Dwarf_Off offset;
  bool is_valid, has_augmentation, is_signal_frame;
  uint8_t address_encoding;
  uint64_t data_alignment;
  FirstRow rule;
} CommonEntry;

static uint64_t read_value(const Table *table, Cursor *cursor, uint8_t encoding) {
  switch (encoding & ENCODING_FORMAT) {
  case DW_EH_PE_absptr:
    return cursor_unsigned(cursor, elf_file_word_size(table->file));
  case DW_EH_PE_uleb128:
    return cursor_uleb(cursor);
  case DW_EH_PE_sleb128:
    return cursor_sleb(cursor);
  case DW_EH_PE_udata2:
    return cursor_unsigned(cursor, sizeof(uint16_t));
  case DW_EH_PE_sdata2:
    return (uint64_t)(int16_t)cursor_unsigned(cursor, sizeof(int16_t));
  case DW_EH_PE_udata4:
    return cursor_unsigned(cursor, sizeof(uint32_t));
  case DW_EH_PE_sdata4:
    return (uint64_t)(int32_t)cursor_unsigned(cursor, sizeof(int32_t));
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return cursor_unsigned(cursor, sizeof(uint64_t));
  default:
    cursor_fail(cursor);
    return 0;
  }
}

static uint64_t read_address(const Table *table, Cursor *cursor, uint8_t encoding) {
  uint64_t here = table->address + (uint64_t)(cursor->at - (const uint8_t *)table->data.d_buf);
  uint64_t value = read_value(table, cursor, encoding);
  if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
    return here + value;
  if (encoding & ENCODING_BASE)
    cursor_fail(cursor);
  return value;
}

// Returns false at an instruction that ends the first row or is not known here.
static bool follow_instruction(Cursor *code, uint64_t data_alignment, FirstRow *rule) {
  uint8_t opcode = cursor_byte(code);
  switch (opcode & OPCODE_HIGH_BITS ? opcode & OPCODE_HIGH_BITS : opcode) {
  case DW_CFA_advance_loc:
    return opcode == DW_CFA_advance_loc; // By no bytes.
  case DW_CFA_nop:
  case DW_CFA_restore:
  case DW_CFA_remember_state:
    return true;
  case DW_CFA_def_cfa:
    rule->base_register = cursor_uleb(code);
    rule->offset = cursor_uleb(code);
    return true;
  case DW_CFA_def_cfa_sf:
    rule->base_register = cursor_uleb(code);
    rule->offset = cursor_sleb(code) * data_alignment;
    return true;
  case DW_CFA_def_cfa_register:
    rule->base_register = cursor_uleb(code);
    return true;
  case DW_CFA_def_cfa_offset:
    rule->offset = cursor_uleb(code);
    return true;
  case DW_CFA_def_cfa_offset_sf:
    rule->offset = cursor_sleb(code) * data_alignment;
    return true;
  case DW_CFA_def_cfa_expression:
    rule->base_register = UINT64_MAX;
    cursor_take(code, cursor_uleb(code));
    return true;
  case DW_CFA_undefined:
    rule->is_outermost |= cursor_uleb(code) == X86_64_RETURN_ADDRESS;
    return true;
  case DW_CFA_offset:
  case DW_CFA_same_value:
  case DW_CFA_restore_extended:
  case DW_CFA_GNU_args_size:
    cursor_uleb(code);
    return true;
  case DW_CFA_register:
  case DW_CFA_offset_extended:
  case DW_CFA_offset_extended_sf:
    cursor_uleb(code);
    cursor_uleb(code);
    return true;
  case DW_CFA_expression:
  case DW_CFA_val_expression:
    cursor_uleb(code);
    cursor_take(code, cursor_uleb(code));
    return true;
  default:
    return false;
  }
}

static FirstRow first_row(Cursor code, const CommonEntry *common) {
  FirstRow rule = common->rule;
  while (cursor_left(&code) && follow_instruction(&code, common->data_alignment, &rule))
    continue;
  return rule;
}

static int next_entry(Table *table, Dwarf_Off offset, Dwarf_Off *next, Dwarf_CFI_Entry *entry) {
  if (offset >= table->data.d_size)
    return 1;
  return dwarf_next_cfi(table->file->header.e_ident, &table->data, true, offset, next, entry);
}

// Clamps what libdw returns, which is not always within a damaged table.
static Cursor cursor_within(const Table *table, const uint8_t *start, const uint8_t *end) {
  const uint8_t *first = table->data.d_buf;
  if (!start || start < first || start > end || end > first + table->data.d_size)
    return (Cursor){first, first, true};
  return (Cursor){start, end, false};
}

static CommonEntry read_common_entry(Table *table, Dwarf_Off offset) {
  CommonEntry common = {.offset = offset};
  Dwarf_Off next;
  Dwarf_CFI_Entry entry;
  if (next_entry(table, offset, &next, &entry) || !dwarf_cfi_cie_p(&entry))
    return common;
  Cursor data =
      cursor_within(table, entry.cie.augmentation_data, entry.cie.initial_instructions_end);
  for (const char *letter = entry.cie.augmentation; *letter; letter++) {
    common.has_augmentation |= *letter == 'z';
    common.is_signal_frame |= *letter == 'S';
    if (*letter == 'R')
      common.address_encoding = cursor_byte(&data);
    else if (*letter == 'L')
      cursor_byte(&data);
    else if (*letter == 'P')
      read_value(table, &data, cursor_byte(&data));
  }
  common.data_alignment = (uint64_t)entry.cie.data_alignment_factor;
  common.rule = first_row(
      cursor_within(table, entry.cie.initial_instructions, entry.cie.initial_instructions_end),
      &common);
  common.is_valid = true;
  return common;
}

static void add_range(UnwindRanges *ranges, const Table *table, const CommonEntry *common,
                      Cursor entry) {
  uint64_t start = read_address(table, &entry, common->address_encoding);
  uint64_t size = read_value(table, &entry, common->address_encoding);
  if (common->has_augmentation)
    cursor_take(&entry, cursor_uleb(&entry));
  if (entry.failed || !size || size > UINT32_MAX)
    return;
  bool is_fragment = false;
  if (table->file->header.e_machine == EM_X86_64 && common->is_signal_frame) {
    // A trampoline's entry also covers the byte before it, where unwinders look.
    Str code = elf_file_bytes(table->file, start);
    bool is_padded = size > 1 && code.size && ((uint8_t)code.data[0] == X86_NOP || start % 2);
    start += is_padded;
    size -= is_padded;
  } else if (table->file->header.e_machine == EM_X86_64) {
    FirstRow rule = first_row(entry, common);
    bool follows_call = rule.base_register == X86_64_RSP && rule.offset == sizeof(uint64_t);
    is_fragment = !follows_call && !rule.is_outermost;
  }
  VEC_PUSH(ranges, (UnwindRange){start, (uint32_t)size, is_fragment});
}

static Table table_at(const ElfFile *file, uint64_t address, uint64_t size) {
  Str bytes = elf_file_bytes(file, address);
  return (Table){file, {.d_buf = (void *)bytes.data, .d_size = MIN(size, bytes.size)}, address};
}

static Table find_table(const ElfFile *file) {
  GElf_Shdr section;
  if (elf_find_section(file->elf, ".eh_frame", &section))
    return table_at(file, section.sh_addr, section.sh_size);
  const GElf_Phdr *segment = elf_file_segment(file, PT_GNU_EH_FRAME);
  if (!segment)
    return (Table){0};
  Table index = table_at(file, segment->p_vaddr, segment->p_filesz);
  Cursor cursor = cursor_over(index.data.d_buf, index.data.d_size);
  uint8_t version = cursor_byte(&cursor);
  uint8_t encoding = cursor_byte(&cursor);
  cursor_take(&cursor, 2); // The encodings of the search table.
  uint64_t address = version == 1 ? read_address(&index, &cursor, encoding) : 0;
  return address && !cursor.failed ? table_at(file, address, UINT64_MAX) : (Table){0};
}

UnwindRanges unwind_ranges_read(const ElfFile *file) {
  UnwindRanges ranges = {0};
  Table table = find_table(file);
  CommonEntry common = {.offset = (Dwarf_Off)-1};
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next; !next_entry(&table, offset, &next, &entry) && next > offset;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry))
      continue;
    if (entry.fde.CIE_pointer != common.offset)
      common = read_common_entry(&table, entry.fde.CIE_pointer);
    if (common.is_valid)
      add_range(&ranges, &table, &common, cursor_within(&table, entry.fde.start, entry.fde.end));
  }
  SORT_BY_ADDRESS(&ranges);
  return ranges;
}
