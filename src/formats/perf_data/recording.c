#include "formats/perf_data/recording.h"

#include "base/time_units.h"
#include "formats/perf_data/stream.h"

enum {
  FEATURE_BUILD_IDS = 2,
  FEATURE_HOST = 3,
  FEATURE_KERNEL_RELEASE = 4,
  FEATURE_PERF_VERSION = 5,
  FEATURE_ARCHITECTURE = 6,
  FEATURE_PROCESSOR = 8,
  FEATURE_ARGUMENTS = 11,
  FEATURE_EVENTS = 12,
  FEATURE_TOTALS = 19,
  FEATURE_SPLIT = 24,
  FEATURE_CLOCK = 29,
};

enum { BUILD_ID_SIZE = 20, BUILD_ID_HAS_SIZE = 1 << 15 };
enum { TRACEPOINT_NAME_SIZE = 64, UPDATE_OF_NAME = 2 };
enum { FOLDER_OF_ONE_FILE = 0 };

static Str read_string(Recording *recording, Wire *wire) {
  Wire field = wire_take(wire, wire_u32(wire));
  return str_copy(&recording->arena, wire_text(&field));
}

// The field has room for 20 bytes. Since Linux 5.11 their number follows them.
static bool read_build_id(Recording *recording, uint16_t misc, Wire wire) {
  wire_u32(&wire); // The machine's process, for a guest.
  Wire id = wire_take(&wire, BUILD_ID_SIZE);
  size_t size = (uint8_t)cursor_unsigned(&wire.bytes, sizeof(uint32_t));
  if (misc & BUILD_ID_HAS_SIZE && size < BUILD_ID_SIZE)
    id = wire_take(&id, size);
  unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (!wire.bytes.failed && mode != PERF_RECORD_MISC_GUEST_KERNEL &&
      mode != PERF_RECORD_MISC_GUEST_USER)
    symbolizer_expect_build_id(recording->symbolizer, wire_text(&wire), wire_rest(&id));
  return !wire.bytes.failed;
}

static void read_build_ids(Recording *recording, Wire *wire) {
  while (wire_left(wire)) {
    wire_u32(wire); // The type.
    uint16_t misc = wire_u16(wire);
    uint64_t size = wire_u16(wire);
    if (!read_build_id(recording, misc, wire_take(wire, size - RECORD_HEADER_SIZE)))
      cursor_fail(&wire->bytes);
  }
}

static void read_arguments(Recording *recording, Wire *wire) {
  recording->arguments.count = 0;
  for (uint32_t left = wire_u32(wire); left && !wire->bytes.failed; left--)
    VEC_PUSH(&recording->arguments, read_string(recording, wire));
}

static void name_counters(Recording *recording) {
  for (size_t i = 0; i < recording->counters.all.count && i < recording->event_names.count; i++)
    if (!recording->counters.all.items[i].name.size)
      recording->counters.all.items[i].name = recording->event_names.items[i];
}

static void read_event_names(Recording *recording, Wire *wire) {
  uint32_t count = wire_u32(wire);
  uint32_t attribute_size = wire_u32(wire);
  recording->event_names.count = 0;
  for (uint32_t i = 0; i < count && !wire->bytes.failed; i++) {
    wire_take(wire, attribute_size);
    uint32_t id_count = wire_u32(wire);
    VEC_PUSH(&recording->event_names, read_string(recording, wire));
    wire_take_words(wire, id_count);
  }
  name_counters(recording);
}

bool recording_read_feature(Recording *recording, uint64_t feature, Wire wire) {
  recording->holds_only_totals |= feature == FEATURE_TOTALS;
  if (!wire_left(&wire)) // perf could not find it out, or it is only a mark.
    return true;
  switch (feature) {
  case FEATURE_BUILD_IDS:
    read_build_ids(recording, &wire);
    break;
  case FEATURE_HOST:
    recording->host = read_string(recording, &wire);
    break;
  case FEATURE_KERNEL_RELEASE:
    recording->kernel_release = read_string(recording, &wire);
    symbolizer_expect_kernel(recording->symbolizer, recording->kernel_release);
    break;
  case FEATURE_PERF_VERSION:
    recording->perf_version = read_string(recording, &wire);
    break;
  case FEATURE_ARCHITECTURE:
    recording->architecture = read_string(recording, &wire);
    break;
  case FEATURE_PROCESSOR:
    recording->processor = read_string(recording, &wire);
    break;
  case FEATURE_ARGUMENTS:
    read_arguments(recording, &wire);
    break;
  case FEATURE_EVENTS:
    read_event_names(recording, &wire);
    break;
  case FEATURE_SPLIT:
    recording->is_split = wire_u64(&wire) != FOLDER_OF_ONE_FILE;
    break;
  case FEATURE_CLOCK:
    wire_u64(&wire); // The feature's version, and which clock the samples are on.
    recording->started_s = wire_u64(&wire) / NS_PER_S;
    break;
  default:
    break;
  }
  return !wire.bytes.failed;
}

void recording_read_tracepoint_name(Recording *recording, Wire *wire) {
  uint64_t config = wire_u64(wire);
  Wire name = wire_take(wire, wire_left(wire) < TRACEPOINT_NAME_SIZE ? wire_left(wire)
                                                                     : TRACEPOINT_NAME_SIZE);
  VEC_EACH (counter, &recording->counters.all)
    if (counter->attribute.type == PERF_TYPE_TRACEPOINT && counter->attribute.config == config &&
        !counter->name.size)
      counter->name = str_copy(&recording->arena, wire_text(&name));
}

static bool read_attribute(Recording *recording, Wire wire, Error *error) {
  Attribute attribute = attribute_decode(wire);
  wire_take(&wire, attribute.size);
  if (wire.bytes.failed || attribute.size < PERF_ATTR_SIZE_VER0)
    return error_set(error, "an event's attribute cannot have %u bytes", attribute.size);
  if (!perf_counters_add(&recording->counters, attribute, wire, error))
    return false;
  // Some versions send the names before the events, and then make up their own. So do we, where
  // the attribute says enough.
  size_t index = recording->counters.all.count - 1;
  if (index < recording->event_names.count && !attribute_has_common_name(&attribute))
    recording->counters.all.items[index].name = recording->event_names.items[index];
  return true;
}

static void read_update(Recording *recording, Wire wire) {
  uint64_t kind = wire_u64(&wire);
  Counter *counter = perf_counters_find(&recording->counters, wire_u64(&wire));
  if (counter && kind == UPDATE_OF_NAME)
    counter->name = str_copy(&recording->arena, wire_text(&wire));
}

bool recording_read_record(Recording *recording, const Record *record, Error *error) {
  Wire wire = record->body;
  switch (record->type) {
  case RECORD_ATTRIBUTE:
    return read_attribute(recording, wire, error);
  case RECORD_TRACEPOINT_NAME:
    recording_read_tracepoint_name(recording, &wire);
    return true;
  case RECORD_EVENT_UPDATE:
    read_update(recording, wire);
    return true;
  case RECORD_BUILD_ID:
    return read_build_id(recording, record->misc, wire) ||
           error_set(error, "the record of a build id is too short");
  case RECORD_FEATURE: {
    uint64_t feature = wire_u64(&wire);
    return recording_read_feature(recording, feature, wire) ||
           error_set(error, "the record of a feature is too short for what it announces");
  }
  default:
    return true;
  }
}

void recording_free(Recording *recording) {
  perf_counters_free(&recording->counters);
  VEC_FREE(&recording->arguments);
  VEC_FREE(&recording->event_names);
  arena_free(&recording->arena);
}
