//   rdx = clock
//   each line of code    cmp [ENTRY].line, LINE; jne replay; [ENTRY].time = rdx; rdx += TICK
//   each access          rax = address; rcx = its entry; rax -= [rcx].line
//                        cmp rax, LINE_SIZE - SIZE; ja replay; [rcx].time = rdx; rdx += TICK
//   clock += a tick for each step
//
// One unsigned comparison tells both that the line is there and that the access does not straddle
// two. Lines that share a time are neighbours, and so in different sets.
#include "translator/simulation/shortcut.h"

#include "translator/simulation/prediction.h"
#include "translator/simulation/steps.h"

// Wider accesses straddle lines too often, so both their ends are looked up.
enum { WIDEST_LOOKUP = 8 };

typedef struct {
  Code *code;
  const uint8_t *start;
  const Probe *first, *end;
  Steps *steps;
  uint32_t step_count;
  const uint8_t *replay;
} Shortcut;

#define SIMULATOR_FIELD(name) at_gs(SIMULATOR_OFFSET(name))

static const uint8_t *to_replay;
static bool has_bmi2;

static Operand at_value(size_t index) {
  return at_gs(SIMULATOR_OFFSET(values) + index * sizeof(uint64_t));
}

static bool has_constant_address(const Probe *probe) {
  return probe->base.name == NO_REGISTER && probe->index.name == NO_REGISTER &&
         probe->segment == VALUE_ZERO;
}

void shortcut_init(void) {
  has_bmi2 = __builtin_cpu_supports("bmi2");
  to_replay = cache.cold.at;
  x86_jump_through(&cache.cold, at_near(cache_constant(WORD(switch_replay))));
}

static bool can_settle(const Probe *probe) {
  const Geometry *geometry = &simulation.levels[probe->kind == PROBE_FETCH ? LEVEL_I1 : LEVEL_D1];
  return geometry->set_mask && probe->size <= geometry_line_size(geometry) &&
         (probe->form == ACCESS_PLAIN || probe->form == ACCESS_MASKED) &&
         !probe->has_short_address &&
         (probe->kind == PROBE_FETCH || (has_constant_address(probe) && probe->is_simple) ||
          fits_32_bits(probe->displacement * 2));
}

static void replay_if(const Shortcut *shortcut, Condition condition) {
  x86_jump(shortcut->code, condition, shortcut->replay);
}

static size_t entry_offset(size_t level, size_t entry) {
  return SIMULATOR_OFFSET(levels) + level * sizeof(FirstLevel) + entry * sizeof(LineEntry);
}

static void look_up_known(const Shortcut *shortcut, size_t level, uint64_t line) {
  size_t found = entry_offset(level, first_level_entry(&simulation.levels[level], line));
  Condition differs = line ? IF_NOT_EQUAL : ALWAYS;
  if (fits_32_bits((int64_t)line)) {
    x86_compare_constant(shortcut->code, at_gs(found), (int32_t)line);
    replay_if(shortcut, differs);
  } else {
    for (size_t half = 0; half < sizeof line; half += sizeof(uint32_t)) {
      x86_compare_bytes(shortcut->code, at_gs(found + half), (const uint8_t *)&line + half,
                        sizeof(uint32_t));
      replay_if(shortcut, differs);
    }
  }
  x86_op(shortcut->code, STORE, shortcut->steps->has_borrowed ? RDX : RAX,
         at_gs(found + offsetof(LineEntry, time)));
}

static void look_up_all_known(const Shortcut *shortcut, size_t level, uint64_t start,
                              uint64_t end) {
  const Geometry *geometry = &simulation.levels[level];
  for (uint64_t line = geometry_line(geometry, start); line < end;
       line += geometry_line_size(geometry))
    look_up_known(shortcut, level, line);
}

static Operand place_of_value(const Shortcut *shortcut, Value value) {
  if (shortcut->steps->executed >= value.lost_after)
    return at_value(value.capture);
  switch (value.name) {
  case RAX:
    return AREA_FIELD(saved_rax);
  case RCX:
  case RDX:
    return at_value(value.name);
  case R11:
    return shortcut->steps->has_target ? AREA_FIELD(saved_scratch) : in_register(R11);
  default:
    return in_register(value.name);
  }
}

static Register bring_value(const Shortcut *shortcut, Value value, Register spare) {
  if (value.name == NO_REGISTER)
    return NO_REGISTER;
  Operand place = place_of_value(shortcut, value);
  if (place.kind == OPERAND_REGISTER)
    return place.base;
  x86_op(shortcut->code, LOAD, spare, place);
  return spare;
}

static void address_to_rax(const Shortcut *shortcut, const Probe *probe, int64_t displacement) {
  Register base = bring_value(shortcut, probe->base, RAX);
  Register index = bring_value(shortcut, probe->index, RCX);
  if (base != RAX || index != NO_REGISTER || displacement)
    x86_op(shortcut->code, LOAD_ADDRESS, RAX,
           at_indexed(base, index, probe->scale_bits, displacement));
  if (probe->segment != VALUE_ZERO)
    x86_op(shortcut->code, ADD_TO_REGISTER, RAX, at_value(probe->segment));
}

static void look_up(const Shortcut *shortcut, const Probe *probe, int64_t displacement,
                    int64_t size) {
  Code *code = shortcut->code;
  const Geometry *geometry = &simulation.levels[LEVEL_D1];
  address_to_rax(shortcut, probe, displacement);
  // The entry's offset in the table, by a shift that also copies where the processor has one.
  enum { ENTRY_BITS = 4 };
  x86_shift_right(code, RCX, RAX, geometry->line_bits - ENTRY_BITS, has_bmi2);
  x86_and_constant(code, in_register(RCX), ((1 << TABLE_BITS) - 1) << ENTRY_BITS);
  size_t table = entry_offset(LEVEL_D1, FIRST_IN_TABLE);
  x86_op(code, SUBTRACT_FROM_REGISTER, RAX, at_gs_plus(RCX, table));
  x86_compare_constant(code, in_register(RAX), (int32_t)(geometry_line_size(geometry) - size));
  replay_if(shortcut, IF_ABOVE);
  x86_op(code, STORE, RDX, at_gs_plus(RCX, table + offsetof(LineEntry, time)));
}

static uint8_t probe_number(const Shortcut *shortcut, const Probe *probe) {
  return (uint8_t)(probe - shortcut->first);
}

static bool has_usual_lines(void) {
  return simulation.levels[LEVEL_I1].line_bits == USUAL_LINE_BITS &&
         simulation.levels[LEVEL_D1].line_bits == USUAL_LINE_BITS &&
         simulation.last.line_bits == USUAL_LINE_BITS;
}

// For the probes up to `end`. Without rdx to count in, everything is one step.
static void begin_step(Shortcut *shortcut, StepKind kind, const Probe *probe, const Probe *end) {
  Steps *steps = shortcut->steps;
  if (shortcut->step_count && !steps->has_borrowed) {
    steps->steps->kind = STEP_PROBES;
    steps->steps->probe_count = probe_number(shortcut, end) - steps->steps->first_probe;
    return;
  }
  if (shortcut->step_count) {
    steps->steps[shortcut->step_count - 1].end = (uint16_t)(shortcut->code->at - shortcut->start);
    x86_add_constant(shortcut->code, in_register(RDX), TICK);
  }
  uint64_t offset = WORD(probe->displacement) - steps->address;
  if ((kind < STEP_PROBES && !has_usual_lines()) || (kind == STEP_FETCH && offset > UINT8_MAX))
    kind = STEP_PROBES;
  Step *step = &steps->steps[shortcut->step_count++];
  *step = (Step){.counters = (uint16_t)(probe->slot - steps->counters),
                 .first_probe = probe_number(shortcut, probe),
                 .kind = kind,
                 .size = (uint8_t)probe->size};
  if (kind == STEP_FETCH)
    step->offset = (uint8_t)offset;
  else if (kind < STEP_PROBES)
    step->probe_kind = probe->kind;
  else
    step->probe_count = (uint8_t)(end - probe);
}

static bool is_same_value(Value a, Value b) {
  return a.name == b.name && (a.name == NO_REGISTER || a.lost_after == b.lost_after);
}

static bool may_share_lookup(const Probe *a, const Probe *b) {
  return b->is_simple && can_settle(b) && is_same_value(a->base, b->base) &&
         is_same_value(a->index, b->index) && a->scale_bits == b->scale_bits &&
         a->segment == b->segment;
}

// Accesses in a row that lie within a line's size of each other, such as pushes, touch only the
// lines of their lowest and highest bytes. Returns the probe after them.
static const Probe *write_neighbours(Shortcut *shortcut, const Probe *first) {
  int64_t low = first->displacement, high = low + first->size;
  const Probe *next = first + 1;
  bool is_alone = !has_constant_address(first);
  for (; next < shortcut->end; next++) {
    if (next->kind == PROBE_BRANCH)
      continue;
    int64_t lower = next->displacement < low ? next->displacement : low;
    int64_t higher =
        next->displacement + next->size > high ? next->displacement + next->size : high;
    if (!may_share_lookup(first, next) ||
        WORD(higher - lower) > geometry_line_size(&simulation.levels[LEVEL_D1]))
      break;
    low = lower;
    high = higher;
    is_alone = false;
  }
  begin_step(shortcut, is_alone ? STEP_ACCESS : STEP_PROBES, first, next);
  if (has_constant_address(first)) {
    look_up_all_known(shortcut, LEVEL_D1, low, high);
  } else if (high - low <= WIDEST_LOOKUP) {
    look_up(shortcut, first, low, high - low);
  } else {
    look_up(shortcut, first, low, 1);
    if (is_alone)
      begin_step(shortcut, STEP_ACCESS_END, first, next);
    look_up(shortcut, first, high - 1, 1);
  }
  return next;
}

// If some element is selected and all lie in one line, the mask does not matter.
static void write_masked(const Shortcut *shortcut, const Probe *probe) {
  enum { LOW_BITS = 31 };
  uint32_t lanes = (1U << (probe->element_count < LOW_BITS ? probe->element_count : LOW_BITS)) - 1;
  x86_op(shortcut->code, LOAD, RAX, at_value(probe->mask_capture));
  x86_and_constant(shortcut->code, in_register(RAX), (int32_t)lanes);
  replay_if(shortcut, IF_EQUAL);
  look_up(shortcut, probe, probe->displacement, probe->size);
  x86_add_constant(shortcut->code, at_gs(probe->slot + PROBE_ACCESSES * sizeof(uint64_t)), 1);
  x86_add_constant(shortcut->code, AREA_EVENT(probe->kind == PROBE_READ ? EVENT_DR : EVENT_DW), 1);
}

static void write_fetch(Shortcut *shortcut, const Probe *probe) {
  // The line that a later instruction begins in was used last.
  uint64_t end = probe->displacement + probe->size;
  uint64_t start = probe == shortcut->first ? WORD(probe->displacement) : end - 1;
  bool is_one_line = !geometry_straddles(&simulation.levels[LEVEL_I1], start, end - start);
  begin_step(shortcut, is_one_line ? STEP_FETCH : STEP_PROBES, probe, probe + 1);
  look_up_all_known(shortcut, LEVEL_I1, start, end);
}

// Returns the probe after those that it dealt with.
static const Probe *write_probes(Shortcut *shortcut, const Probe *probe) {
  const Probe *next = probe + 1;
  if (!can_settle(probe)) {
    // The two accesses of a string instruction take turns.
    next += probe->form == ACCESS_REPEATED && next->instruction == probe->instruction &&
            next->form == ACCESS_REPEATED;
    begin_step(shortcut, STEP_PROBES, probe, next);
    replay_if(shortcut, ALWAYS);
  } else if (probe->is_simple) {
    return write_neighbours(shortcut, probe);
  } else if (probe->kind == PROBE_FETCH) {
    write_fetch(shortcut, probe);
  } else {
    begin_step(shortcut, STEP_PROBES, probe, next);
    write_masked(shortcut, probe);
  }
  return next;
}

static void write_each_run(const Shortcut *shortcut) {
  int32_t amounts[EVENT_KIND_COUNT] = {0};
  for (const Probe *probe = shortcut->first; probe < shortcut->end; probe++)
    amounts[probe_each_run(probe)]++;
  for (EventKind event = EVENT_NONE + 1; event < EVENT_KIND_COUNT; event++)
    if (amounts[event])
      x86_add_constant(shortcut->code, AREA_EVENT(event), amounts[event]);
}

// The Steps follow this code, and grow as they are written.
static void write_way_to_replay(Shortcut *shortcut) {
  shortcut->replay = cache.cold.at;
  x86_op(&cache.cold, STORE, RAX, at_value(RAX));
  x86_op(&cache.cold, LOAD_ADDRESS, RAX, at_near(cache.cold.at));
  uint8_t *displacement = cache.cold.at - sizeof(int32_t);
  x86_jump(&cache.cold, ALWAYS, to_replay);
  cache.cold.at += -WORD(cache.cold.at) % _Alignof(Steps);
  x86_patch(displacement, cache.cold.at);
  shortcut->steps = (Steps *)cache.cold.at;
}

static void end_steps(Shortcut *shortcut) {
  Step *last = &shortcut->steps->steps[shortcut->step_count - 1];
  last->end = (uint16_t)(shortcut->code->at - shortcut->start);
  cache.cold.at = (uint8_t *)(last + 1);
}

// Lines of code can share a time, unless the cache is so small that a block comes round to a set.
static bool needs_borrowing(const Shortcut *shortcut) {
  const Geometry *code = &simulation.levels[LEVEL_I1];
  for (const Probe *probe = shortcut->first; probe < shortcut->end; probe++)
    if (probe_is_access(probe))
      return true;
  return WORD(code->set_mask) << code->line_bits <= WINDOW_SIZE;
}

static void exchange_borrowed(const Shortcut *shortcut, Opcode direction) {
  if (shortcut->steps->has_borrowed) {
    x86_op(shortcut->code, direction, RCX, at_value(RCX));
    x86_op(shortcut->code, direction, RDX, at_value(RDX));
  }
}

static void write_caches(Shortcut *shortcut, const Exit *exit, bool has_target) {
  write_way_to_replay(shortcut);
  shortcut->start = shortcut->code->at;
  *shortcut->steps = (Steps){.address = journal->blocks[exit->block].address,
                             .counters = journal->blocks[exit->block].probe_slot,
                             .start = (int32_t)(shortcut->start - (const uint8_t *)shortcut->steps),
                             .first_probe = journal->blocks[exit->block].first_probe,
                             .executed = exit->executed,
                             .has_target = has_target,
                             .has_borrowed = needs_borrowing(shortcut)};
  exchange_borrowed(shortcut, STORE);
  x86_op(shortcut->code, LOAD, shortcut->steps->has_borrowed ? RDX : RAX, SIMULATOR_FIELD(clock));
  for (const Probe *probe = shortcut->first; probe < shortcut->end;)
    probe = probe->kind == PROBE_FETCH || probe_is_access(probe) ? write_probes(shortcut, probe)
                                                                 : probe + 1;
  end_steps(shortcut);
  x86_add_constant(shortcut->code, SIMULATOR_FIELD(clock), (int32_t)shortcut->step_count * TICK);
  exchange_borrowed(shortcut, LOAD);
}

Saved shortcut_write(const Exit *exit, EdgeState state) {
  Shortcut shortcut = {.code = &cache.hot, .first = probes_of(exit->block)};
  for (shortcut.end = shortcut.first; shortcut.end->instruction < exit->executed;)
    shortcut.end++;
  if (shortcut.end == shortcut.first)
    return state.saved;
  state = emit_save(shortcut.code, state);
  if (simulation.has_caches)
    write_caches(&shortcut, exit, state.saved == SAVED_R11_TOO);
  prediction_write(shortcut.first, exit->executed, exit->kind == EXIT_JUMP);
  write_each_run(&shortcut);
  return state.saved;
}
