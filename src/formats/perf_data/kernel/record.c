#include "formats/perf_data/kernel/record.h"

#include <sys/mman.h>

// Newer than the oldest kernel headers that we build with.
enum { BRANCH_COUNTERS = 1 << 19 };

enum { BUILD_ID_SIZE_LIMIT = 20 };

enum {
  TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                   PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
  COUNTER_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
};

static uint64_t word_if(Wire *wire, uint64_t is_present) {
  return is_present ? wire_u64(wire) : 0;
}

// Skips a word for each of the bits.
static void skip_words(Wire *wire, uint64_t bits) {
  wire_take_words(wire, __builtin_popcountll(bits));
}

// A sample and the trailer of any other record have these fields in the same order.
static Origin read_origin(Wire *wire, uint64_t fields) {
  Origin origin = {TASK_UNKNOWN, TASK_UNKNOWN, 0, 0};
  if (fields & PERF_SAMPLE_TID && wire_left(wire) >= sizeof(uint64_t)) {
    origin.process_id = wire_u32(wire);
    origin.thread_id = wire_u32(wire);
  }
  origin.time_ns = word_if(wire, fields & PERF_SAMPLE_TIME);
  skip_words(wire, fields & PERF_SAMPLE_ADDR);
  origin.event_id = word_if(wire, fields & PERF_SAMPLE_ID);
  skip_words(wire, fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
  return origin;
}

static void read_sample_start(Wire *wire, uint64_t fields, SampleRecord *sample) {
  uint64_t identifier = word_if(wire, fields & PERF_SAMPLE_IDENTIFIER);
  sample->has_address = fields & PERF_SAMPLE_IP;
  sample->address = word_if(wire, fields & PERF_SAMPLE_IP);
  sample->origin = read_origin(wire, fields);
  if (fields & PERF_SAMPLE_IDENTIFIER)
    sample->origin.event_id = identifier;
}

Origin record_origin(const Record *record, const Attribute *attribute) {
  Wire wire = record->body;
  if (record->type == PERF_RECORD_SAMPLE) {
    SampleRecord sample;
    read_sample_start(&wire, attribute->sample_type, &sample);
    return sample.origin;
  }
  uint64_t fields =
      attribute->flags & ATTRIBUTE_SAMPLE_ID_ALL ? attribute->sample_type & TRAILER_FIELDS : 0;
  wire_take(&wire, wire_left(&wire) - __builtin_popcountll(fields) * sizeof(uint64_t));
  Origin origin = read_origin(&wire, fields);
  if (fields & PERF_SAMPLE_IDENTIFIER)
    origin.event_id = wire_u64(&wire);
  return origin;
}

// A lone counter has its times after its value; a group has them once, before its members.
static uint64_t counter_fields(uint64_t format) {
  return format &
         (PERF_FORMAT_ID | READ_FORMAT_LOST | (format & PERF_FORMAT_GROUP ? 0 : COUNTER_TIMES));
}

static Wire take_counters(Wire *wire, uint64_t format) {
  uint64_t count = 1;
  if (format & PERF_FORMAT_GROUP) {
    count = wire_u64(wire);
    skip_words(wire, format & COUNTER_TIMES);
  }
  size_t words = 1 + __builtin_popcountll(counter_fields(format));
  return wire_take_array(wire, count, words * sizeof(uint64_t));
}

bool record_next_counter(Wire *counters, const Attribute *attribute, CounterReading *reading) {
  uint64_t fields = counter_fields(attribute->read_format);
  reading->value = wire_u64(counters);
  skip_words(counters, fields & COUNTER_TIMES);
  reading->event_id = word_if(counters, fields & PERF_FORMAT_ID);
  skip_words(counters, fields & READ_FORMAT_LOST);
  return !counters->bytes.failed;
}

static Wire take_branches(Wire *wire, uint64_t options) {
  uint64_t count = wire_u64(wire);
  skip_words(wire, options & PERF_SAMPLE_BRANCH_HW_INDEX);
  Wire branches = wire_take_array(wire, count, sizeof(struct perf_branch_entry));
  if (options & BRANCH_COUNTERS)
    wire_take_words(wire, count);
  return branches;
}

// The copy has a fixed size, and the size of the part that was filled follows it.
static Str take_stack(Wire *wire) {
  Wire copy = wire_take(wire, wire_u64(wire));
  Str stack = wire_rest(&copy);
  uint64_t filled = word_if(wire, stack.size);
  if (filled > stack.size)
    cursor_fail(&wire->bytes);
  return (Str){stack.data, filled};
}

// The fields after the stack, from the weight onwards, do not bear on a profile.
bool record_decode_sample(const Record *record, const Attribute *attribute, SampleRecord *sample) {
  Wire wire = record->body;
  uint64_t fields = attribute->sample_type;
  *sample = (SampleRecord){0};
  read_sample_start(&wire, fields, sample);
  sample->period = fields & PERF_SAMPLE_PERIOD ? wire_u64(&wire) : attribute->period;
  if (fields & PERF_SAMPLE_READ)
    sample->counters = take_counters(&wire, attribute->read_format);
  if (fields & PERF_SAMPLE_CALLCHAIN)
    sample->chain = wire_take_words(&wire, wire_u64(&wire));
  if (fields & PERF_SAMPLE_RAW)
    sample->raw = wire_take(&wire, wire_u32(&wire));
  if (fields & PERF_SAMPLE_BRANCH_STACK)
    sample->branches = take_branches(&wire, attribute->branch_sample_type);
  sample->register_abi = word_if(&wire, fields & PERF_SAMPLE_REGS_USER);
  if (sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE)
    sample->registers = wire_take_words(&wire, __builtin_popcountll(attribute->user_registers));
  if (fields & PERF_SAMPLE_STACK_USER)
    sample->stack = take_stack(&wire);
  return !wire.bytes.failed;
}

bool record_decode_embedded_sample(SampleRecord *sample) {
  Wire wire = sample->raw;
  *sample = (SampleRecord){.origin = sample->origin};
  sample->origin.process_id = wire_u32(&wire);
  sample->origin.thread_id = wire_u32(&wire);
  sample->period = wire_u64(&wire);
  sample->chain = wire_take_words(&wire, wire_u64(&wire));
  return !wire.bytes.failed;
}

// The same bytes hold either a build id, or a device and an inode.
static void read_file_identity(Wire *wire, uint16_t misc, MappingRecord *mapping) {
  Wire field = wire_take(wire, sizeof(uint32_t) + BUILD_ID_SIZE_LIMIT);
  if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
    size_t size = (uint8_t)cursor_unsigned(&field.bytes, sizeof(uint32_t));
    field = wire_take(&field, size);
    mapping->build_id = wire_rest(&field);
  } else {
    wire_u64(&field); // The device.
    mapping->inode = wire_u64(&field);
  }
}

bool record_decode_mapping(const Record *record, MappingRecord *mapping) {
  Wire wire = record->body;
  *mapping = (MappingRecord){.process_id = wire_u32(&wire)};
  wire_u32(&wire); // The thread.
  mapping->start = wire_u64(&wire);
  mapping->size = wire_u64(&wire);
  mapping->file_offset = wire_u64(&wire);
  mapping->is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
  if (record->type == PERF_RECORD_MMAP2) {
    read_file_identity(&wire, record->misc, mapping);
    mapping->is_code |= (wire_u32(&wire) & PROT_EXEC) != 0;
    wire_u32(&wire); // The flags.
  }
  mapping->path = wire_text(&wire);
  return !wire.bytes.failed;
}

bool record_decode_task(const Record *record, TaskRecord *task) {
  Wire wire = record->body;
  task->process_id = wire_u32(&wire);
  task->parent_process_id = wire_u32(&wire);
  task->thread_id = wire_u32(&wire);
  task->parent_thread_id = wire_u32(&wire);
  task->time_ns = wire_u64(&wire);
  return !wire.bytes.failed;
}

bool record_decode_name(const Record *record, NameRecord *name) {
  Wire wire = record->body;
  name->process_id = wire_u32(&wire);
  name->thread_id = wire_u32(&wire);
  name->name = wire_text(&wire);
  return !wire.bytes.failed;
}

bool record_decode_kernel_symbol(const Record *record, KernelSymbolRecord *symbol) {
  Wire wire = record->body;
  symbol->start = wire_u64(&wire);
  symbol->size = wire_u32(&wire);
  wire_u16(&wire); // The kind of code.
  symbol->is_removed = wire_u16(&wire) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
  symbol->name = wire_text(&wire);
  return !wire.bytes.failed;
}

bool record_decode_deferred_chain(const Record *record, DeferredChainRecord *deferred) {
  Wire wire = record->body;
  deferred->cookie = wire_u64(&wire);
  deferred->chain = wire_take_words(&wire, wire_u64(&wire));
  return !wire.bytes.failed;
}

bool record_decode_lost(const Record *record, uint64_t *count) {
  Wire wire = record->body;
  word_if(&wire, record->type == PERF_RECORD_LOST); // The event's id.
  *count = wire_u64(&wire);
  return !wire.bytes.failed;
}
