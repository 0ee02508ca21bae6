#include "symbols/code_ranges.h"

#include "symbols/by_address.h"
#include "symbols/cold_parts.h"
#include "symbols/label_uses.h"
#include "symbols/unwind_ranges.h"
#include "symbols/x86_code.h"

#include <glib.h>

// Everything that starts at one address.
typedef struct {
  uint64_t address;
  uint64_t symbol_size;
  bool has_symbol;
  bool is_declared; // A symbol here is typed or global, and so more than a label.
  const UnwindRange *unwind;
} Start;

// A function whose end the sweep has not reached.
typedef struct {
  uint64_t end, entry;
  CodeRangeKind kind;
  bool is_sized; // It goes on after a function that is nested in it.
} OpenRange;

typedef struct {
  const ElfFile *file;
  const Symbols *symbols;
  UnwindRanges unwind;
  Map cold_parts;
  LabelUses labels;
  size_t next_symbol, next_unwind;
  uint64_t position; // Ranges are complete up to here.
  uint64_t sized_end, unwind_end;
  VEC(OpenRange) open; // Innermost last.
  CodeRanges ranges;
} Sweep;

static bool next_start(Sweep *sweep, uint64_t limit, Start *start) {
  const Symbols *symbols = sweep->symbols;
  const UnwindRanges *unwind = &sweep->unwind;
  *start = (Start){.address = limit};
  if (sweep->next_symbol < symbols->count)
    start->address = MIN(start->address, symbols->items[sweep->next_symbol].address);
  if (sweep->next_unwind < unwind->count)
    start->address = MIN(start->address, unwind->items[sweep->next_unwind].start);
  if (start->address == limit)
    return false;
  while (sweep->next_symbol < symbols->count &&
         symbols->items[sweep->next_symbol].address == start->address) {
    const Symbol *symbol = &symbols->items[sweep->next_symbol++];
    start->has_symbol = true;
    start->symbol_size = MAX(start->symbol_size, symbol->size);
    start->is_declared |= (symbol->flags & SYMBOL_IS_TYPED) || !(symbol->flags & SYMBOL_IS_LOCAL);
  }
  while (sweep->next_unwind < unwind->count &&
         unwind->items[sweep->next_unwind].start == start->address)
    start->unwind = &unwind->items[sweep->next_unwind++];
  return true;
}

// Completes the ranges before `address`, where a function of unknown size ends.
static void advance(Sweep *sweep, uint64_t address) {
  while (sweep->open.count) {
    OpenRange open = sweep->open.items[sweep->open.count - 1];
    uint64_t end = MIN(open.end, address);
    if (sweep->position < end) {
      VEC_PUSH(&sweep->ranges, (CodeRange){sweep->position, end, open.entry, open.kind});
      sweep->position = end;
    }
    if (open.is_sized && open.end > address)
      break;
    sweep->open.count--;
  }
  sweep->position = address;
}

static void open_function(Sweep *sweep, const Start *start, uint64_t end) {
  uint32_t owner = map_get(&sweep->cold_parts, (MapKey){.first = start->address});
  uint64_t entry = owner == MAP_ABSENT ? start->address : sweep->symbols->items[owner].address;
  advance(sweep, start->address);
  VEC_PUSH(&sweep->open, (OpenRange){end, entry, RANGE_FUNCTION, start->symbol_size > 0});
}

// Without section names, a linkage table is known by its first instruction.
static bool looks_like_stubs(const ElfFile *file, const UnwindRange *range) {
  enum { SMALLEST_STUB = 8 };
  const Str push_from_table = STR("\xff\x35");
  const Str jump_through_table = STR("\xff\x25");
  const Str bounded_jump_through_table = STR("\xf2\xff\x25");
  if (file->has_sections || file->header.e_machine != EM_X86_64 || range->size % SMALLEST_STUB)
    return false;
  Str code = x86_code_after_landing_pad(elf_file_bytes(file, range->start));
  return (range->is_fragment && str_starts_with(code, push_from_table)) ||
         str_starts_with(code, jump_through_table) ||
         str_starts_with(code, bounded_jump_through_table);
}

// Assembly may open its unwind entry before it aligns the function.
static bool is_padding(const Sweep *sweep, const Start *start, uint64_t end) {
  enum { GREATEST_ALIGNMENT = 64 };
  if (sweep->next_symbol == sweep->symbols->count)
    return false;
  const Symbol *next = &sweep->symbols->items[sweep->next_symbol];
  return (next->flags & SYMBOL_IS_TYPED) && next->address < end &&
         next->address - start->address < GREATEST_ALIGNMENT;
}

static void add_unwind_start(Sweep *sweep, const Start *start, uint64_t end) {
  sweep->unwind_end = end;
  if (!start->has_symbol && looks_like_stubs(sweep->file, start->unwind)) {
    advance(sweep, start->address);
    VEC_PUSH(&sweep->open, (OpenRange){end, start->address, RANGE_STUBS, false});
  } else if (start->has_symbol || !(start->unwind->is_fragment || is_padding(sweep, start, end))) {
    open_function(sweep, start, end);
  } else {
    advance(sweep, start->address);
  }
}

static void add_label(Sweep *sweep, const Start *start, const CodeArea *area) {
  LabelUse use = label_use(&sweep->labels, sweep->file, area, start->address);
  if (use == LABEL_IS_CALLED)
    open_function(sweep, start, area->end);
  else if (use == LABEL_HAS_ADDRESS_TAKEN)
    advance(sweep, start->address); // Only running it shows whether it is called or jumped to.
}

static void add_start(Sweep *sweep, const Start *start, const CodeArea *area) {
  uint64_t room = area->end - start->address;
  bool in_unwind_range = start->address < sweep->unwind_end;
  if (start->symbol_size) {
    uint64_t end = start->address + MIN(start->symbol_size, room);
    sweep->sized_end = MAX(sweep->sized_end, end);
    open_function(sweep, start, end);
  } else if (start->address < sweep->sized_end) {
    return;
  } else if (start->unwind) {
    add_unwind_start(sweep, start, start->address + MIN(start->unwind->size, room));
  } else if (start->is_declared) {
    open_function(sweep, start, in_unwind_range ? sweep->unwind_end : area->end);
  } else if (!in_unwind_range) {
    add_label(sweep, start, area);
  }
}

CodeRanges code_ranges_build(const ElfFile *file, const Symbols *symbols) {
  Sweep sweep = {.file = file,
                 .symbols = symbols,
                 .unwind = unwind_ranges_read(file),
                 .cold_parts = cold_parts_find(symbols)};
  VEC_RESERVE(&sweep.ranges, sweep.unwind.count);
  VEC_EACH (area, &file->areas) {
    for (Start start; next_start(&sweep, area->end, &start);)
      if (start.address >= area->start && !area->is_stubs)
        add_start(&sweep, &start, area);
    advance(&sweep, area->end);
    if (area->is_stubs && area->start < area->end)
      VEC_PUSH(&sweep.ranges, (CodeRange){area->start, area->end, area->start, RANGE_STUBS});
  }
  VEC_FREE(&sweep.unwind);
  VEC_FREE(&sweep.open);
  map_free(&sweep.cold_parts);
  map_free(&sweep.labels.targets);
  return sweep.ranges;
}

const CodeRange *code_ranges_find(const CodeRanges *ranges, uint64_t address) {
  size_t after = FIND_BY_ADDRESS(ranges, address + 1);
  return after && address < ranges->items[after - 1].end ? &ranges->items[after - 1] : NULL;
}

CodeRange code_ranges_around(const CodeRanges *ranges, const ElfFile *file, uint64_t address) {
  size_t after = FIND_BY_ADDRESS(ranges, address + 1);
  uint64_t start = after ? ranges->items[after - 1].end : 0;
  if (address < start)
    return ranges->items[after - 1];
  uint64_t end = after < ranges->count ? ranges->items[after].start : UINT64_MAX;
  const CodeArea *area = elf_file_area(file, address);
  if (area) {
    start = MAX(start, area->start);
    end = MIN(end, area->end);
  }
  return (CodeRange){start, end, start, RANGE_FUNCTION};
}
