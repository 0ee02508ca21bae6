#include "preload/heap/frame_rules.h"

#include "base/processor.h"
#include "symbols/cursor.h"

#include <dwarf.h>

enum { OPERAND_MASK = 0x3f, FORMAT_MASK = 0x0f, MOST_REMEMBERED = 8 };

// The form of index that all linkers write.
static const uint8_t INDEX_HEADER[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                       DW_EH_PE_datarel | DW_EH_PE_sdata4};

typedef struct {
  uint8_t header[sizeof INDEX_HEADER];
  int32_t section;
  uint32_t count;
  struct {
    int32_t start, description; // From the index.
  } entries[];
} Index;

typedef struct {
  int64_t size, pointer_offset, return_offset;
  uint64_t base;
  bool is_through_pointer, is_outermost, is_odd;
} Row;

typedef struct {
  uint64_t code_factor;
  int64_t data_factor;
  uint8_t encoding;
  bool has_extras, is_signal_frame;
  uintptr_t location, wanted;
  Row row, initial, remembered[MOST_REMEMBERED];
  size_t remembered_count;
} Interpreter;

static Cursor open_entry(const uint8_t *entry) {
  uint32_t size;
  memcpy(&size, entry, sizeof size);
  return cursor_over(entry + sizeof size, size);
}

static uint64_t read_encoded(Cursor *cursor, uint8_t encoding) {
  switch (encoding & FORMAT_MASK) {
  case DW_EH_PE_uleb128:
    return cursor_uleb(cursor);
  case DW_EH_PE_udata2:
  case DW_EH_PE_sdata2:
    return cursor_unsigned(cursor, sizeof(uint16_t));
  case DW_EH_PE_udata4:
  case DW_EH_PE_sdata4:
    return cursor_unsigned(cursor, sizeof(uint32_t));
  default:
    return cursor_unsigned(cursor, sizeof(uint64_t));
  }
}

// Returns its initial instructions.
static Cursor read_common_entry(Interpreter *interpreter, Cursor entry) {
  cursor_take(&entry, sizeof(uint32_t) + 1); // Its id and version.
  const char *letters = cursor_string(&entry);
  interpreter->code_factor = cursor_uleb(&entry);
  interpreter->data_factor = (int64_t)cursor_sleb(&entry);
  cursor_byte(&entry); // The column of the return address.
  interpreter->has_extras = *letters == 'z';
  Cursor extras = cursor_take(&entry, interpreter->has_extras ? cursor_uleb(&entry) : 0);
  for (; *letters; letters++) {
    interpreter->is_signal_frame |= *letters == 'S';
    if (*letters == 'R')
      interpreter->encoding = cursor_byte(&extras);
    else if (*letters == 'P')
      read_encoded(&extras, cursor_byte(&extras));
    else if (*letters == 'L')
      cursor_byte(&extras);
  }
  return entry;
}

static void save_at(Interpreter *interpreter, uint64_t column, int64_t factored) {
  if (column == DWARF_FRAME_POINTER)
    interpreter->row.pointer_offset = factored * interpreter->data_factor;
  if (column == DWARF_RETURN_ADDRESS)
    interpreter->row.return_offset = factored * interpreter->data_factor;
}

static void restore(Interpreter *interpreter, uint64_t column) {
  if (column == DWARF_FRAME_POINTER)
    interpreter->row.pointer_offset = interpreter->initial.pointer_offset;
  if (column == DWARF_RETURN_ADDRESS)
    interpreter->row.return_offset = interpreter->initial.return_offset;
}

static void define_frame(Row *row, uint64_t base, int64_t size) {
  row->base = base;
  row->size = size;
  row->is_through_pointer = row->is_odd = false;
}

// GCC realigns a stack so.
static void define_by_expression(Row *row, Cursor expression) {
  bool starts_at_pointer = cursor_byte(&expression) == DW_OP_breg0 + DWARF_FRAME_POINTER;
  row->size = (int64_t)cursor_sleb(&expression);
  row->is_through_pointer =
      starts_at_pointer && cursor_byte(&expression) == DW_OP_deref && !cursor_left(&expression);
  row->is_odd = !row->is_through_pointer;
}

static void run_on_column(Interpreter *interpreter, uint8_t operation, Cursor *program) {
  Row *row = &interpreter->row;
  uint64_t column = cursor_uleb(program);
  switch (operation) {
  case DW_CFA_offset_extended:
    save_at(interpreter, column, (int64_t)cursor_uleb(program));
    break;
  case DW_CFA_offset_extended_sf:
    save_at(interpreter, column, (int64_t)cursor_sleb(program));
    break;
  case DW_CFA_restore_extended:
  case DW_CFA_same_value:
    restore(interpreter, column);
    break;
  case DW_CFA_undefined:
    row->is_outermost |= column == DWARF_RETURN_ADDRESS;
    break;
  case DW_CFA_def_cfa:
    define_frame(row, column, (int64_t)cursor_uleb(program));
    break;
  case DW_CFA_def_cfa_sf:
    define_frame(row, column, (int64_t)cursor_sleb(program) * interpreter->data_factor);
    break;
  case DW_CFA_def_cfa_register:
    define_frame(row, column, row->size);
    break;
  case DW_CFA_expression:
  case DW_CFA_val_expression:
    cursor_take(program, cursor_uleb(program));
    break;
  case DW_CFA_register:
  case DW_CFA_val_offset:
  case DW_CFA_val_offset_sf:
    cursor_uleb(program);
    row->is_odd |= column == DWARF_FRAME_POINTER || column == DWARF_RETURN_ADDRESS;
    break;
  default:
    cursor_fail(program);
  }
}

static void run_extended(Interpreter *interpreter, uint8_t operation, Cursor *program) {
  switch (operation) {
  case DW_CFA_nop:
  case DW_CFA_AARCH64_negate_ra_state:
    break;
  case DW_CFA_advance_loc1:
  case DW_CFA_advance_loc2:
  case DW_CFA_advance_loc4:
    interpreter->location += cursor_unsigned(program, 1U << (operation - DW_CFA_advance_loc1)) *
                             interpreter->code_factor;
    break;
  case DW_CFA_remember_state:
    interpreter->remembered[interpreter->remembered_count++ % MOST_REMEMBERED] = interpreter->row;
    break;
  case DW_CFA_restore_state:
    interpreter->row = interpreter->remembered[--interpreter->remembered_count % MOST_REMEMBERED];
    break;
  case DW_CFA_def_cfa_offset:
    interpreter->row.size = (int64_t)cursor_uleb(program);
    break;
  case DW_CFA_def_cfa_offset_sf:
    interpreter->row.size = (int64_t)cursor_sleb(program) * interpreter->data_factor;
    break;
  case DW_CFA_def_cfa_expression:
    define_by_expression(&interpreter->row, cursor_take(program, cursor_uleb(program)));
    break;
  case DW_CFA_GNU_args_size:
    cursor_uleb(program);
    break;
  default:
    run_on_column(interpreter, operation, program);
  }
}

static bool run(Interpreter *interpreter, Cursor program) {
  while (cursor_left(&program) && interpreter->location <= interpreter->wanted) {
    uint8_t byte = cursor_byte(&program), operand = byte & OPERAND_MASK;
    if (byte - operand == DW_CFA_advance_loc)
      interpreter->location += operand * interpreter->code_factor;
    else if (byte - operand == DW_CFA_offset)
      save_at(interpreter, operand, (int64_t)cursor_uleb(&program));
    else if (byte - operand == DW_CFA_restore)
      restore(interpreter, operand);
    else
      run_extended(interpreter, byte, &program);
  }
  return !program.failed;
}

static Step to_step(const Row *row) {
  if (row->is_outermost)
    return (Step){.kind = STEP_NONE};
  const int word = sizeof(uintptr_t);
  Step step = {(int32_t)row->size,
               row->is_through_pointer            ? STEP_THROUGH_POINTER
               : row->base == DWARF_STACK_POINTER ? STEP_FROM_STACK
               : row->base == DWARF_FRAME_POINTER ? STEP_FROM_POINTER
                                                  : STEP_UNKNOWN,
               (int16_t)(row->pointer_offset / word), (int16_t)(row->return_offset / word)};
  bool fits =
      step.size == row->size && step.pointer_word * word == row->pointer_offset &&
      (PROCESSOR_CALLS_PUSH || (step.return_word && step.return_word * word == row->return_offset));
  return fits && !row->is_odd ? step : (Step){.kind = STEP_UNKNOWN};
}

Step frame_rules_find(const void *header, uintptr_t address) {
  const Index *index = header;
  size_t low = 0,
         high = index && !memcmp(index, INDEX_HEADER, sizeof INDEX_HEADER) ? index->count : 0;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)index + index->entries[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (!low)
    return (Step){.kind = STEP_BY_GUESS};

  Interpreter interpreter = {.location = (uintptr_t)index + index->entries[low - 1].start,
                             .wanted = address};
  Cursor entry = open_entry((const uint8_t *)index + index->entries[low - 1].description);
  const uint8_t *common = entry.at;
  common -= cursor_unsigned(&entry, sizeof(uint32_t));
  Cursor initial = read_common_entry(&interpreter, open_entry(common));
  read_encoded(&entry, interpreter.encoding); // The start, which the index gave.
  if (address - interpreter.location >= read_encoded(&entry, interpreter.encoding))
    return (Step){.kind = STEP_BY_GUESS};
  if (interpreter.is_signal_frame)
    return (Step){.kind = STEP_OVER_SIGNAL};
  cursor_take(&entry, interpreter.has_extras ? cursor_uleb(&entry) : 0);
  bool is_understood = run(&interpreter, initial);
  interpreter.initial = interpreter.row;
  return is_understood && run(&interpreter, entry) ? to_step(&interpreter.row)
                                                   : (Step){.kind = STEP_UNKNOWN};
}
