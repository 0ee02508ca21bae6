#include "symbols/line_program.h"

#include <dwarf.h>

typedef enum { NO_ROW, ROW, LAST_ROW } Effect;

LineProgram line_program_start(const LineTable *table) {
  return (LineProgram){.table = table, .code = table->program, .file = 1, .line = 1};
}

static Effect run_extended(LineProgram *program) {
  Cursor operands = cursor_take(&program->code, cursor_uleb(&program->code));
  uint8_t opcode = cursor_byte(&operands);
  if (opcode == DW_LNE_set_address)
    program->address = cursor_unsigned(&operands, cursor_left(&operands));
  return opcode == DW_LNE_end_sequence ? LAST_ROW : NO_ROW;
}

static uint64_t address_step(const LineTable *table, uint8_t special_opcode) {
  unsigned adjusted = special_opcode - table->opcode_base;
  return adjusted / table->line_range * table->instruction_size;
}

static Effect run_instruction(LineProgram *program) {
  const LineTable *table = program->table;
  Cursor *code = &program->code;
  uint8_t opcode = cursor_byte(code);
  if (opcode >= table->opcode_base) {
    program->address += address_step(table, opcode);
    program->line +=
        (uint64_t)(table->line_base + (opcode - table->opcode_base) % table->line_range);
    return ROW;
  }
  switch (opcode) {
  case 0:
    return run_extended(program);
  case DW_LNS_copy:
    return ROW;
  case DW_LNS_advance_pc:
    program->address += cursor_uleb(code) * table->instruction_size;
    break;
  case DW_LNS_advance_line:
    program->line += cursor_sleb(code);
    break;
  case DW_LNS_set_file:
    program->file = cursor_uleb(code);
    break;
  case DW_LNS_const_add_pc:
    program->address += address_step(table, UINT8_MAX);
    break;
  case DW_LNS_fixed_advance_pc:
    program->address += cursor_unsigned(code, sizeof(uint16_t));
    break;
  default:
    for (unsigned left = table->operand_counts[opcode - 1]; left; left--)
      cursor_uleb(code);
  }
  return NO_ROW;
}

bool line_program_next(LineProgram *program, LineSpan *span) {
  while (cursor_left(&program->code)) {
    Effect effect = run_instruction(program);
    if (effect == NO_ROW)
      continue;
    *span = program->open;
    span->end = program->address;
    bool has_span = program->in_sequence && span->start < span->end;
    program->open = (LineSpan){
        .start = program->address,
        .sequence_start = program->in_sequence ? span->sequence_start : program->address,
        .file = program->file,
        .line = (uint32_t)program->line,
    };
    program->in_sequence = effect == ROW;
    if (effect == LAST_ROW) {
      program->address = 0;
      program->file = program->line = 1;
    }
    if (has_span)
      return true;
  }
  return false;
}
