// What a perf_event_attr says of an event and of the layout of its records.
#pragma once
#include "base/arena.h"
#include "formats/perf_data/kernel/wire.h"

#include <linux/perf_event.h>

// The bit fields of perf_event_attr, in the order of their declaration.
typedef enum {
  ATTRIBUTE_INHERIT = 1 << 1,
  ATTRIBUTE_EXCLUDE_USER = 1 << 4,
  ATTRIBUTE_EXCLUDE_KERNEL = 1 << 5,
  ATTRIBUTE_EXCLUDE_HYPERVISOR = 1 << 6,
  ATTRIBUTE_FREQUENCY = 1 << 10,
  ATTRIBUTE_SAMPLE_ID_ALL = 1 << 18,
  ATTRIBUTE_EXCLUDE_HOST = 1 << 19,
  ATTRIBUTE_EXCLUDE_GUEST = 1 << 20,
} AttributeFlag;

typedef struct {
  uint32_t type;
  uint32_t size; // Of the structure, as its writer knew it.
  uint64_t config;
  uint64_t period; // In hertz with ATTRIBUTE_FREQUENCY.
  uint64_t sample_type, read_format, branch_sample_type, user_registers;
  uint64_t flags;
  unsigned precision;
  uint32_t breakpoint_type;
  uint64_t breakpoint_address;
} Attribute;

// Reads a structure of any version from the start of `wire`. Fields that it lacks are zero.
Attribute attribute_decode(Wire wire);

// The name that perf gives an event of which it has no description, such as "cycles:u".
Str attribute_name(const Attribute *attribute, Arena *arena);

// Whether that name tells people what is counted.
static inline bool attribute_has_common_name(const Attribute *attribute) {
  return attribute->type < PERF_TYPE_MAX && attribute->type != PERF_TYPE_TRACEPOINT;
}

static inline bool attribute_is_software(const Attribute *attribute, uint64_t config) {
  return attribute->type == PERF_TYPE_SOFTWARE && attribute->config == config;
}
