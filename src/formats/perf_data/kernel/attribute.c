#include "formats/perf_data/kernel/attribute.h"

#include "base/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/hw_breakpoint.h>

enum { PRECISION_BIT = 15 };

// A big-endian compiler hands out the bits of each byte from the top.
static uint64_t read_bit_fields(Wire *wire) {
  uint64_t stored = cursor_unsigned(&wire->bytes, sizeof stored);
  if (!wire->is_big_endian)
    return stored;
  uint64_t flags = 0;
  for (unsigned bit = 0; bit < WORD_BITS; bit++)
    flags |= (stored >> bit & 1) << (bit ^ (CHAR_BIT - 1));
  return flags;
}

Attribute attribute_decode(Wire wire) {
  Attribute attribute = {.type = wire_u32(&wire)};
  attribute.size = wire_u32(&wire);
  if (!attribute.size)
    attribute.size = PERF_ATTR_SIZE_VER0;
  uint32_t rest = attribute.size - offsetof(struct perf_event_attr, config);
  if (rest < wire_left(&wire))
    wire = wire_take(&wire, rest);
  attribute.config = wire_u64(&wire);
  attribute.period = wire_u64(&wire);
  attribute.sample_type = wire_u64(&wire);
  attribute.read_format = wire_u64(&wire);
  attribute.flags = read_bit_fields(&wire);
  unsigned first = attribute.flags >> PRECISION_BIT & 1;
  unsigned second = attribute.flags >> (PRECISION_BIT + 1) & 1;
  attribute.precision = wire.is_big_endian ? first * 2 + second : second * 2 + first;
  wire_u32(&wire); // wakeup_events
  attribute.breakpoint_type = wire_u32(&wire);
  attribute.breakpoint_address = wire_u64(&wire);
  wire_u64(&wire); // config2
  attribute.branch_sample_type = wire_u64(&wire);
  attribute.user_registers = wire_u64(&wire);
  return attribute;
}

static Str cache_event_name(uint32_t config, Arena *arena) {
  static const char *const CACHES[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                       "iTLB",      "branch",    "node"};
  static const char *const ACCESSES[] = {"loads", "stores", "prefetches"};
  static const char *const MISSES[] = {"load-misses", "store-misses", "prefetch-misses"};
  uint8_t cache = config;
  uint8_t operation = config >> CHAR_BIT;
  uint8_t result = config >> 2 * CHAR_BIT;
  if (cache >= COUNT_OF(CACHES) || operation >= COUNT_OF(ACCESSES))
    return str_format(arena, "cache event 0x%" PRIx32, config);
  return str_format(arena, "%s-%s", CACHES[cache], (result ? MISSES : ACCESSES)[operation]);
}

static Str plain_name(const Attribute *attribute, Arena *arena) {
  static const char *const HARDWARE[] = {"cycles",
                                         "instructions",
                                         "cache-references",
                                         "cache-misses",
                                         "branches",
                                         "branch-misses",
                                         "bus-cycles",
                                         "stalled-cycles-frontend",
                                         "stalled-cycles-backend",
                                         "ref-cycles"};
  static const char *const SOFTWARE[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  uint64_t config = attribute->config;
  uint32_t generic = config; // On a hybrid processor, the upper half says which kind of core.
  if (attribute->type == PERF_TYPE_HARDWARE && generic < COUNT_OF(HARDWARE))
    return str_from(HARDWARE[generic]);
  if (attribute->type == PERF_TYPE_SOFTWARE && config < COUNT_OF(SOFTWARE))
    return str_from(SOFTWARE[config]);
  switch (attribute->type) {
  case PERF_TYPE_HW_CACHE:
    return cache_event_name(generic, arena);
  case PERF_TYPE_RAW:
    return str_format(arena, "raw 0x%" PRIx64, config);
  case PERF_TYPE_TRACEPOINT:
    return str_format(arena, "tracepoint %" PRIu64, config);
  case PERF_TYPE_BREAKPOINT:
    return str_format(arena, "mem:0x%" PRIx64 ":%s%s%s", attribute->breakpoint_address,
                      attribute->breakpoint_type & HW_BREAKPOINT_R ? "r" : "",
                      attribute->breakpoint_type & HW_BREAKPOINT_W ? "w" : "",
                      attribute->breakpoint_type & HW_BREAKPOINT_X ? "x" : "");
  default:
    return str_format(arena, "event 0x%" PRIx64 " of type %" PRIu32, config, attribute->type);
  }
}

static const char *unless(const Attribute *attribute, AttributeFlag excluded, const char *letter) {
  return attribute->flags & excluded ? "" : letter;
}

Str attribute_name(const Attribute *attribute, Arena *arena) {
  Str name = plain_name(attribute, arena);
  if (attribute->type == PERF_TYPE_TRACEPOINT)
    return name;
  Str levels = STR("");
  if (attribute->flags &
      (ATTRIBUTE_EXCLUDE_KERNEL | ATTRIBUTE_EXCLUDE_USER | ATTRIBUTE_EXCLUDE_HYPERVISOR))
    levels = str_format(arena, "%s%s%s", unless(attribute, ATTRIBUTE_EXCLUDE_KERNEL, "k"),
                        unless(attribute, ATTRIBUTE_EXCLUDE_USER, "u"),
                        unless(attribute, ATTRIBUTE_EXCLUDE_HYPERVISOR, "h"));
  // perf leaves guests out of an event with no modifiers and lets them into one with some.
  bool is_modified = levels.size || attribute->precision;
  bool excludes_guests = attribute->flags & ATTRIBUTE_EXCLUDE_GUEST;
  Str machines = STR("");
  if (attribute->flags & ATTRIBUTE_EXCLUDE_HOST || excludes_guests == is_modified)
    machines = str_format(arena, "%s%s", unless(attribute, ATTRIBUTE_EXCLUDE_HOST, "H"),
                          unless(attribute, ATTRIBUTE_EXCLUDE_GUEST, "G"));
  return str_format(arena, "%s%s%s%.*s%s", name.data, is_modified || machines.size ? ":" : "",
                    levels.data, (int)attribute->precision, "ppp", machines.data);
}
