#include "translator/simulation/probes.h"

#include "translator/host/system.h"
#include "translator/x86/capture.h"

#include <assert.h>

enum { VECTOR_WORDS = 8, MOST_PROBES = MOST_INSTRUCTIONS * (MOST_ACCESSES + 2) };
enum { MOST_CAPTURES = MOST_INSTRUCTIONS * (2 * MOST_ACCESSES + 3) };

typedef enum { CAPTURE_GENERAL, CAPTURE_MASK, CAPTURE_VECTOR } CaptureKind;

typedef struct {
  uint8_t instruction, kind, name;
  uint8_t size; // Of a mask in bits, or of a vector in bytes.
  uint16_t word;
} Capture;

typedef struct {
  Probe probes[MOST_PROBES + 1];
  JournalProbe described[MOST_PROBES + 1];
  Capture captures[MOST_CAPTURES];
  uint32_t probe_count, capture_count, word_count;
  uint8_t instruction;
  uint16_t wanted;     // A bit for each register whose present value a probe needs.
  int64_t stack_moved; // By pushes and pops since rsp was captured,
  Value stack_before;  // which spares capturing it for each.
} Plan;

Probe *probes;
static Plan plan;

void probes_clear(void) {
  if (!simulation_is_on())
    return;
  probes = system_renew(probes, PROBE_LIMIT * sizeof *probes);
  system_prefer_huge_pages((char *)probes + 2 * MEBIBYTE,
                           PROBE_LIMIT * sizeof *probes - 2 * MEBIBYTE);
  probes[0].instruction = PROBES_END;
}

static void add(Probe probe, JournalProbe described) {
  probe.instruction = described.instruction = plan.instruction;
  plan.probes[plan.probe_count] = probe;
  plan.described[plan.probe_count++] = described;
}

static uint16_t capture(CaptureKind kind, uint8_t name, uint8_t size) {
  uint16_t word = (uint16_t)plan.word_count;
  plan.word_count += kind == CAPTURE_VECTOR ? VECTOR_WORDS : 1;
  assert(plan.word_count <= VALUE_COUNT && plan.capture_count < MOST_CAPTURES);
  plan.captures[plan.capture_count++] = (Capture){plan.instruction, kind, name, size, word};
  return word;
}

static Value value_now(Register name) {
  if (name == RSP && plan.stack_before.name == RSP)
    return plan.stack_before;
  plan.wanted |= (uint16_t)(1U << name);
  return (Value){name, NEVER_LOST, 0};
}

static Value lose(Register name) {
  Value lost = {name, plan.instruction + 1, capture(CAPTURE_GENERAL, name, 0)};
  for (Probe *probe = plan.probes; probe < plan.probes + plan.probe_count; probe++) {
    if (probe->base.name == name && probe->base.lost_after == NEVER_LOST)
      probe->base = lost;
    if (probe->index.name == name && probe->index.lost_after == NEVER_LOST)
      probe->index = lost;
  }
  plan.wanted &= ~(1U << name);
  return lost;
}

static void add_access(const Access *access) {
  bool is_write = access->writes && (!access->reads || simulation.counts_modify_as_write);
  bool has_index = access->form != ACCESS_GATHERED;
  Probe probe = {
      .displacement = access->displacement + (access->base == RSP ? plan.stack_moved : 0),
      .base = value_now(access->base),
      .index = value_now(has_index ? access->index : NO_REGISTER),
      .size = access->size,
      .kind = is_write ? PROBE_WRITE : PROBE_READ,
      .form = access->form,
      .scale_bits = access->scale_bits,
      .segment = access->segment == SEGMENT_FS ? VALUE_FS_BASE
                 : access->segment             ? VALUE_GS_BASE
                                               : VALUE_ZERO,
      .is_simple = access->form == ACCESS_PLAIN && !access->has_short_address,
      .has_short_address = access->has_short_address,
      .has_vector_mask = access->has_vector_mask,
      .element_count = access->element_count,
      .index_size = access->index_size,
  };
  if (access->form == ACCESS_GATHERED)
    probe.index.capture =
        capture(CAPTURE_VECTOR, access->index, access->element_count * access->index_size);
  if (access->has_vector_mask)
    probe.mask_capture = capture(CAPTURE_VECTOR, access->mask, (uint8_t)access->size);
  else if (access->form == ACCESS_BIT || access->form == ACCESS_TABLE)
    probe.mask_capture = capture(CAPTURE_GENERAL, access->mask, 0);
  else if (access->form != ACCESS_PLAIN && access->form != ACCESS_REPEATED)
    probe.mask_capture = capture(CAPTURE_MASK, access->mask, access->element_count);

  JournalProbe described = is_write ? (JournalProbe){.counters = {EVENT_D1MW, EVENT_DLMW}}
                                    : (JournalProbe){.counters = {EVENT_D1MR, EVENT_DLMR}};
  uint8_t *count =
      access->form == ACCESS_PLAIN ? &described.each_run : &described.counters[PROBE_ACCESSES];
  *count = is_write ? EVENT_DW : EVENT_DR;
  add(probe, described);
}

static void note_writes(const Effects *effects) {
  if (effects->stack_change && plan.stack_before.name != RSP)
    plan.stack_before = lose(RSP);
  plan.stack_moved += effects->stack_change;
  for (unsigned lost = effects->written & plan.wanted; lost; lost &= lost - 1)
    lose((Register)__builtin_ctz(lost));
  if (effects->written & 1U << RSP) {
    plan.stack_before.name = NO_REGISTER;
    plan.stack_moved = 0;
  }
}

static void add_accesses(const Instruction *instruction) {
  Effects effects = effects_of(instruction);
  Probe *first = &plan.probes[plan.probe_count];
  for (uint32_t i = 0; i < effects.access_count; i++)
    add_access(&effects.accesses[i]);
  // A return is simulated before it runs.
  if (instruction->shape.flow != FLOW_RETURN)
    note_writes(&effects);
  for (Probe *probe = first; probe < &plan.probes[plan.probe_count]; probe++)
    if (probe->form == ACCESS_REPEATED)
      probe->index = value_now(probe->base.name);
}

static Probe of_instruction(const Instruction *instruction, ProbeKind kind) {
  return (Probe){.displacement = (int64_t)instruction->address,
                 .base = value_now(NO_REGISTER),
                 .index = value_now(NO_REGISTER),

                 .size = instruction->shape.length,
                 .kind = kind};
}

// An instruction that lies wholly in the line of the one before can neither miss nor age a line.
static void add_fetch(const Instruction *instruction) {
  const Geometry *geometry = &simulation.levels[LEVEL_I1];
  if (plan.instruction == 0 || geometry_line(geometry, instruction->address - 1) !=
                                   geometry_line(geometry, instruction_end(instruction) - 1))
    add(of_instruction(instruction, PROBE_FETCH),
        (JournalProbe){.counters = {EVENT_I1MR, EVENT_ILMR}});
}

static void add_branch(const Instruction *instruction) {
  Flow flow = instruction->shape.flow;
  if (flow == FLOW_BRANCH || flow == FLOW_COUNTED_BRANCH)
    add(of_instruction(instruction, PROBE_BRANCH),
        (JournalProbe){.each_run = EVENT_BC, .counters = {EVENT_BCM}});
  else if (flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL)
    add(of_instruction(instruction, PROBE_INDIRECT),
        (JournalProbe){.each_run = EVENT_BI, .counters = {EVENT_BIM}});
}

void probes_add(const Draft *draft, JournalBlock *block) {
  plan.probe_count = plan.capture_count = 0;
  plan.word_count = FIRST_CAPTURE;
  plan.wanted = 0;
  plan.stack_moved = 0;
  plan.stack_before.name = NO_REGISTER;
  for (plan.instruction = 0; plan.instruction < draft->count; plan.instruction++) {
    const Instruction *instruction = &draft->instructions[plan.instruction];
    if (simulation.has_caches) {
      add_fetch(instruction);
      add_accesses(instruction);
    }
    if (simulation.has_branches)
      add_branch(instruction);
  }
  plan.instruction = PROBES_END;
  add((Probe){0}, (JournalProbe){0});

  block->first_probe = journal_add_probes(plan.described, plan.probe_count);
  block->probe_slot = journal_new_slots(0);
  for (uint32_t i = 0; i < plan.probe_count; i++) {
    plan.probes[i].slot = journal_new_slots(probe_counter_count(&plan.described[i]));
    probes[block->first_probe + i] = plan.probes[i];
  }
}

void probes_emit_captures(Code *code, uint32_t instruction) {
  for (const Capture *each = plan.captures; each < plan.captures + plan.capture_count; each++) {
    if (each->instruction != instruction)
      continue;
    size_t offset = SIMULATOR_OFFSET(values) + each->word * sizeof(uint64_t);
    if (each->kind == CAPTURE_GENERAL)
      x86_op(code, STORE, each->name, at_gs(offset));
    else if (each->kind == CAPTURE_MASK)
      capture_mask(code, each->name, each->size, offset);
    else
      capture_vector(code, each->name, each->size, offset);
  }
}
