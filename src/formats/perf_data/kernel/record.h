// Decodes the records that the kernel writes to a ring buffer, as perf_event_open(2) lays them
// out. What is decoded points into the record's bytes.
#pragma once
#include "formats/perf_data/kernel/attribute.h"

// Newer than the oldest kernel headers that we build with.
enum { RECORD_DEFERRED_CHAIN = 22, READ_FORMAT_LOST = 1 << 4 };
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum { RECORD_HEADER_SIZE = sizeof(struct perf_event_header) };
#define TASK_UNKNOWN UINT32_MAX

typedef struct {
  uint32_t type;
  uint16_t misc;
  Wire body; // After the header.
} Record;

// Whom a record concerns, and when it was written.
typedef struct {
  uint32_t process_id, thread_id; // TASK_UNKNOWN where the event does not record them.
  uint64_t time_ns;               // 0 likewise.
  uint64_t event_id;
} Origin;

typedef struct {
  Origin origin;
  bool has_address;
  uint64_t address, period;
  Wire counters; // Read with record_next_counter.
  Wire chain;    // Addresses, innermost first, among PERF_CONTEXT markers.
  Wire raw;      // What a tracepoint or a BPF program put there.
  Wire branches; // Of struct perf_branch_entry, newest first.
  uint64_t register_abi;
  Wire registers; // One for each bit of the attribute's `user_registers`.
  Str stack;      // From the user's stack pointer upwards.
} SampleRecord;

typedef struct {
  uint64_t value, event_id;
} CounterReading;

typedef struct {
  uint32_t process_id;
  uint64_t start, size, file_offset;
  bool is_code;
  Str path;
  Str build_id;   // Its bytes, with `perf record --buildid-mmap`.
  uint64_t inode; // Otherwise; 0 in the oldest form of the record.
} MappingRecord;

// A fork or an exit.
typedef struct {
  uint32_t process_id, parent_process_id, thread_id, parent_thread_id;
  uint64_t time_ns;
} TaskRecord;

typedef struct {
  uint32_t process_id, thread_id;
  Str name;
} NameRecord;

// Code that the kernel made, such as a BPF program.
typedef struct {
  uint64_t start, size;
  bool is_removed;
  Str name;
} KernelSymbolRecord;

// The user's half of the chains of the samples that carry this cookie.
typedef struct {
  uint64_t cookie;
  Wire chain;
} DeferredChainRecord;

// For any type of record. What the record is too short to hold is left unknown.
Origin record_origin(const Record *record, const Attribute *attribute);

// These return false if the record is too short for what it announces.
bool record_decode_sample(const Record *record, const Attribute *attribute, SampleRecord *sample);
// For `perf record --off-cpu`, whose BPF program puts the sleeper's sample into the raw field.
bool record_decode_embedded_sample(SampleRecord *sample);
bool record_decode_mapping(const Record *record, MappingRecord *mapping);
bool record_decode_task(const Record *record, TaskRecord *task);
bool record_decode_name(const Record *record, NameRecord *name);
bool record_decode_kernel_symbol(const Record *record, KernelSymbolRecord *symbol);
bool record_decode_deferred_chain(const Record *record, DeferredChainRecord *deferred);
bool record_decode_lost(const Record *record, uint64_t *count);

bool record_next_counter(Wire *counters, const Attribute *attribute, CounterReading *reading);

static inline unsigned record_cpu_mode(const Record *record) {
  return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}
