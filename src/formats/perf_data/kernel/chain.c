#include "formats/perf_data/kernel/chain.h"

typedef enum { MODE_USER, MODE_KERNEL, MODE_HYPERVISOR, MODE_GUEST_KERNEL, MODE_GUEST_USER } Mode;

// Where the next address of a chain lies.
typedef struct {
  Chain *chain;
  uint32_t process_id;
  Mode mode;
  bool is_innermost; // Of its mode: the instruction itself, not a return address.
  // The sample's own address stands in for the innermost one of its mode. They differ for a
  // precise event, whose chain starts where the interrupt came.
  bool has_own_address;
  Mode own_mode;
  bool skips_kernel; // The event was in the program, and its interrupt came later, in the kernel.
} Walk;

static Mode mode_of_record(const Record *record) {
  switch (record_cpu_mode(record)) {
  case PERF_RECORD_MISC_KERNEL:
    return MODE_KERNEL;
  case PERF_RECORD_MISC_HYPERVISOR:
    return MODE_HYPERVISOR;
  case PERF_RECORD_MISC_GUEST_KERNEL:
    return MODE_GUEST_KERNEL;
  case PERF_RECORD_MISC_GUEST_USER:
    return MODE_GUEST_USER;
  default:
    return MODE_USER;
  }
}

static Mode mode_of_marker(uint64_t marker) {
  switch (marker) {
  case PERF_CONTEXT_KERNEL:
    return MODE_KERNEL;
  case PERF_CONTEXT_HV:
    return MODE_HYPERVISOR;
  case PERF_CONTEXT_GUEST:
  case PERF_CONTEXT_GUEST_KERNEL:
    return MODE_GUEST_KERNEL;
  case PERF_CONTEXT_GUEST_USER:
    return MODE_GUEST_USER;
  default:
    return MODE_USER;
  }
}

// Interrupts leave exact addresses in the middle of a kernel's chain, so none there is taken for a
// return address.
static LocationId locate(const Walk *walk, uint64_t address, bool is_return_address) {
  static const char *const NAMES[] = {[MODE_HYPERVISOR] = "(hypervisor)",
                                      [MODE_GUEST_KERNEL] = "(guest kernel)",
                                      [MODE_GUEST_USER] = "(guest program)"};
  Symbolizer *symbolizer = walk->chain->symbolizer;
  if (walk->mode == MODE_USER)
    return symbolizer_locate(symbolizer, walk->process_id, address, is_return_address);
  if (walk->mode == MODE_KERNEL)
    return symbolizer_locate(symbolizer, KERNEL_PROCESS, address, false);
  NamedFrame frame = {.name = str_from(NAMES[walk->mode])};
  return stack_rows_locate(walk->chain->rows, LOCATION_UNKNOWN, &frame);
}

static bool repeats_own_address(Walk *walk) {
  bool repeats = walk->has_own_address && walk->mode == walk->own_mode;
  walk->has_own_address = false;
  return repeats;
}

static void add_address(Walk *walk, uint64_t address) {
  if (walk->mode == MODE_KERNEL && walk->skips_kernel)
    return;
  // Code of which we know nothing is one frame, however deep its stack.
  bool is_opaque = walk->mode != MODE_USER && walk->mode != MODE_KERNEL;
  if (!repeats_own_address(walk) && (walk->is_innermost || !is_opaque)) {
    LocationId location = locate(walk, address, !walk->is_innermost);
    VEC_PUSH(&walk->chain->frames, location);
  }
  walk->is_innermost = false;
}

static void add_addresses(Walk *walk, Wire addresses, size_t user_limit) {
  while (wire_left(&addresses)) {
    uint64_t address = wire_u64(&addresses);
    if (address == CONTEXT_USER_DEFERRED) {
      walk->chain->is_deferred = true;
      walk->chain->cookie = wire_u64(&addresses);
    } else if (address >= PERF_CONTEXT_MAX) {
      walk->mode = mode_of_marker(address);
      walk->is_innermost = true;
    } else if (walk->mode != MODE_USER) {
      add_address(walk, address);
    } else if (user_limit) {
      user_limit--;
      add_address(walk, address);
    }
  }
}

// Each branch is a call that has not returned.
static void add_recorded_calls(Walk *walk, Wire branches) {
  bool has_innermost = walk->mode == MODE_USER && (!walk->is_innermost || walk->has_own_address);
  walk->mode = MODE_USER;
  while (wire_left(&branches)) {
    Wire branch = wire_take(&branches, sizeof(struct perf_branch_entry));
    uint64_t from = wire_u64(&branch);
    if (!has_innermost)
      VEC_PUSH(&walk->chain->frames, locate(walk, wire_u64(&branch), false));
    has_innermost = true;
    VEC_PUSH(&walk->chain->frames, locate(walk, from, false));
  }
}

static bool read_registers(Chain *chain, const Attribute *attribute, const SampleRecord *sample,
                           Registers *registers) {
  if (!sample->stack.size || sample->register_abi == PERF_SAMPLE_REGS_ABI_NONE)
    return false;
  const Machine *machine =
      machine_find(chain->architecture, sample->register_abi == PERF_SAMPLE_REGS_ABI_32);
  if (machine && !sample->registers.is_big_endian)
    return registers_from_perf(registers, machine, attribute->user_registers,
                               sample->registers.bytes.at);
  chain->foreign_stack_count++;
  return false;
}

static void add_unwound(Walk *walk, const Registers *registers, Str copy) {
  LocationIds *frames = &walk->chain->frames;
  StackMemory stack = {.start = registers->values[registers->machine->stack_pointer],
                       .bytes = (const uint8_t *)copy.data,
                       .size = copy.size};
  walk->mode = MODE_USER;
  bool repeats = repeats_own_address(walk);
  LocationId own = repeats ? frames->items[--frames->count] : LOCATION_UNKNOWN;
  symbolizer_unwind(walk->chain->symbolizer, walk->process_id, registers, &stack, frames);
  if (repeats)
    frames->items[0] = own;
}

void chain_read(Chain *chain, const Record *record, const Attribute *attribute,
                const SampleRecord *sample) {
  chain->frames.count = 0;
  chain->is_deferred = false;
  Mode mode = mode_of_record(record);
  // TASK_UNKNOWN would be taken for the kernel.
  uint32_t process_id = sample->origin.process_id == TASK_UNKNOWN ? 0 : sample->origin.process_id;
  Walk walk = {chain,
               process_id,
               mode,
               .is_innermost = true,
               .has_own_address = sample->has_address,
               .own_mode = mode,
               .skips_kernel =
                   sample->has_address && record_cpu_mode(record) == PERF_RECORD_MISC_USER};
  if (walk.has_own_address)
    VEC_PUSH(&chain->frames, locate(&walk, sample->address, false));

  Registers registers;
  if (read_registers(chain, attribute, sample, &registers)) {
    add_addresses(&walk, sample->chain, 0);
    add_unwound(&walk, &registers, sample->stack);
  } else if (attribute->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK &&
             wire_left(&sample->branches)) {
    add_addresses(&walk, sample->chain, 1);
    add_recorded_calls(&walk, sample->branches);
  } else {
    add_addresses(&walk, sample->chain, SIZE_MAX);
  }
}

void chain_append_user(Chain *chain, uint32_t process_id, Wire addresses) {
  Walk walk = {chain, process_id, MODE_USER, .is_innermost = true};
  add_addresses(&walk, addresses, SIZE_MAX);
}
