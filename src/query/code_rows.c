#include "query/code_rows.h"

enum { LANE_LIMIT = 8, LONGEST_ARROW_ROWS = 500 };

const ListedJump *code_row_jump(const CodeRow *row) {
  bool is_only = row->kind == CODE_INSTRUCTION && row->instruction->jump_count == 1;
  return is_only || row->kind == CODE_JUMP ? &row->instruction->jumps[row->part] : NULL;
}

const Row *code_row_call(const CodeRow *row) {
  bool is_only = row->kind == CODE_INSTRUCTION && row->instruction->calls.count == 1;
  return is_only || row->kind == CODE_CALL ? &row->instruction->calls.items[row->part] : NULL;
}

static void add_parts(CodeRows *rows, CodeRowKind kind, const Instruction *instruction,
                      size_t count) {
  for (uint32_t part = 0; count > 1 && part < count; part++)
    VEC_PUSH(&rows->rows, (CodeRow){kind, instruction, part, NO_ROW});
}

static void add_rows(CodeRows *rows, Listing listing, bool names_functions) {
  for (size_t i = 0; i < listing.count; i++) {
    const Instruction *next = &listing.items[i], *last = i ? next - 1 : NULL;
    if (!last || last->function != next->function) {
      if (names_functions)
        VEC_PUSH(&rows->rows, (CodeRow){CODE_FUNCTION, next, 0, NO_ROW});
    } else if (last->code.size && last->address + last->code.size < next->address) {
      VEC_PUSH(&rows->rows, (CodeRow){CODE_GAP, next, 0, NO_ROW});
    }
    VEC_PUSH(&rows->rows, (CodeRow){CODE_INSTRUCTION, next, 0, NO_ROW});
    add_parts(rows, CODE_CALL, next, next->calls.count);
    add_parts(rows, CODE_JUMP, next, next->jump_count);
  }
}

static uint32_t find_row(const CodeRows *rows, FunctionId function, uint64_t address) {
  size_t low = 0;
  for (size_t high = rows->rows.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    const Instruction *at = rows->rows.items[middle].instruction;
    if (at->function == function ? at->address < address : at->function < function)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < rows->rows.count && rows->rows.items[low].kind != CODE_INSTRUCTION)
    low++;
  const Instruction *found = low < rows->rows.count ? rows->rows.items[low].instruction : NULL;
  return found && found->function == function && found->address == address ? (uint32_t)low : NO_ROW;
}

// A jump that was never taken, or not counted, is known from its code alone.
static uint64_t target_of(const CodeRow *row) {
  const ListedJump *jump = code_row_jump(row);
  const Decoded *code = &row->instruction->code;
  if (jump)
    return jump->to;
  bool may_jump = row->kind == CODE_INSTRUCTION && !str_starts_with(code->text, STR("call"));
  return may_jump ? code->branch_target : 0;
}

static void add_arrows(CodeRows *rows) {
  VEC_EACH (row, &rows->rows) {
    uint64_t address = target_of(row);
    if (address)
      row->target = find_row(rows, row->instruction->function, address);
    const ListedJump *jump = code_row_jump(row);
    if (row->target != NO_ROW)
      VEC_PUSH(&rows->arrows,
               (Arrow){(uint32_t)(row - rows->rows.items), row->target, 0, jump ? jump->taken : 0});
  }
}

// The rows that the arrows to one target run along.
typedef struct {
  uint32_t target, first, last;
  bool is_taken;
} Bundle;

static bool is_too_long(const Arrow *arrow) {
  return value_magnitude((int64_t)arrow->from - arrow->to) > LONGEST_ARROW_ROWS;
}

// Short arrows go nearest the code, so that loops nest, and idle ones get the lanes that are left.
static int compare_bundles(const void *left, const void *right) {
  const Bundle *a = left, *b = right;
  if (a->is_taken != b->is_taken)
    return a->is_taken ? -1 : 1;
  if (a->last - a->first != b->last - b->first)
    return a->last - a->first < b->last - b->first ? -1 : 1;
  return (a->target > b->target) - (a->target < b->target);
}

// `used` has a bit for each lane, by row.
static uint8_t take_lane(uint8_t *used, const Bundle *bundle) {
  unsigned taken = 0;
  for (uint32_t row = bundle->first; row <= bundle->last; row++)
    taken |= used[row];
  int lane = __builtin_ctz(~taken);
  if (lane == LANE_LIMIT)
    return 0;
  for (uint32_t row = bundle->first; row <= bundle->last; row++)
    used[row] |= (uint8_t)(1U << lane);
  return (uint8_t)(lane + 1);
}

static void assign_lanes(CodeRows *rows) {
  AUTO_ARENA Arena scratch = {0};
  Bundle *bundles = arena_new(&scratch, rows->arrows.count, sizeof *bundles);
  Bundle **by_target = (Bundle **)arena_new(&scratch, rows->rows.count, sizeof(Bundle *));
  size_t count = 0;
  VEC_EACH (arrow, &rows->arrows) {
    if (is_too_long(arrow))
      continue;
    if (!by_target[arrow->to]) {
      bundles[count] = (Bundle){arrow->to, arrow->to, arrow->to, false};
      by_target[arrow->to] = &bundles[count++];
    }
    Bundle *bundle = by_target[arrow->to];
    bundle->first = arrow->from < bundle->first ? arrow->from : bundle->first;
    bundle->last = arrow->from > bundle->last ? arrow->from : bundle->last;
    bundle->is_taken |= arrow->taken > 0;
  }
  if (count)
    qsort(bundles, count, sizeof *bundles, compare_bundles);
  uint8_t *used = arena_new(&scratch, rows->rows.count, sizeof *used);
  uint8_t *lanes = arena_new(&scratch, rows->rows.count, sizeof *lanes);
  for (size_t i = 0; i < count; i++)
    lanes[bundles[i].target] = take_lane(used, &bundles[i]);
  VEC_EACH (arrow, &rows->arrows) {
    arrow->lane = is_too_long(arrow) ? 0 : lanes[arrow->to];
    rows->lane_count = arrow->lane > rows->lane_count ? arrow->lane : rows->lane_count;
  }
}

CodeRows code_rows_new(Listing listing, bool names_functions) {
  CodeRows rows = {0};
  add_rows(&rows, listing, names_functions);
  add_arrows(&rows);
  assign_lanes(&rows);
  return rows;
}

void code_rows_free(CodeRows *rows) {
  VEC_FREE(&rows->rows);
  VEC_FREE(&rows->arrows);
}
