// What one program image has translated, and its requests to the recorder. Row 0 of each table
// means "none". Addresses are the running program's.
#pragma once
#include "translator/protocol/data.h"
#include "translator/protocol/threads.h"

enum { OBJECT_GENERATED = 0 };

typedef struct {
  uint64_t entry, bias;
  // For generated code, when it first ran: by CLOCK_MONOTONIC, and by the time stamp counter.
  // Other code at the same address later is another function.
  uint64_t first_run_ns, first_run_ticks;
  uint32_t object;      // As the recorder named it in a reply.
  Slot events_at_entry; // For each event, its running total when the outermost frame began.
} JournalFunction;

// A superblock: consecutive instructions with one entry and any number of exits.
typedef struct {
  uint64_t address;
  uint64_t charged_to; // For a linkage stub, the instruction that called it.
  uint32_t function;
  uint32_t first_instruction;
  uint32_t first_probe; // 0 if it has none.
  Slot probe_slot;      // Its probes' counters follow each other from here.
} JournalBlock;

enum { PROBE_COUNTERS = 3, PROBES_END = UINT8_MAX };

// Something that an instruction does, which counts toward events.
typedef struct {
  uint8_t instruction;              // Within the block, or PROBES_END after the block's last probe.
  uint8_t each_run;                 // The event that happens whenever the instruction runs, if any.
  uint8_t counters[PROBE_COUNTERS]; // The events that have a counter, then EVENT_NONE.
} JournalProbe;

static inline uint32_t probe_counter_count(const JournalProbe *probe) {
  uint32_t count = 0;
  while (count < PROBE_COUNTERS && probe->counters[count])
    count++;
  return count;
}

// An instruction is one byte: its InstructionClass above its length.
enum { INSTRUCTION_LENGTH_BITS = 4, INSTRUCTION_LENGTH_MASK = 0xf };

// A way out of a block. One without a slot is the edge that found `to_block`: its
// count is what left that block, less what entered it by counted edges.
typedef struct {
  uint64_t jump_target; // Set for a taken jump within a function.
  uint32_t block;
  uint32_t to_block; // 0 where the target does not need to know what entered it.
  Slot slot;
  uint32_t executed : 8; // How many of the block's instructions have run by then.
  uint32_t call : 24;    // The call that it counts toward, if any.
} JournalExit;

// The offsets of a call's counters from its slot. Each event's inclusive cost follows them.
enum { CALL_INCLUSIVE = 0, CALL_RECURSIVE = 8, CALL_COUNT = 16, CALL_EVENTS = 24, CALL_SLOTS = 3 };

// A call's count is its own counter's, and that of the exits that name it.
//
// A deferred call counts nothing until it returns, when it goes on along an edge
// like any other. Whoever else closes its frame adds one to its counter, and
// `pending` to the running total.
typedef struct {
  uint64_t site, landing;
  uint32_t caller, callee; // No caller where a stack begins.
  Slot slot;
  uint32_t pending : 31, is_deferred : 1;
} JournalCall;

// A system call instruction. Its counters are a row of the system call events that are on.
typedef struct {
  uint64_t address;
  uint32_t function;
  Slot slot;
} JournalSystemCall;

// One translation of a `rep movs`. Its counter is of bytes.
typedef struct {
  uint64_t address;
  uint32_t function;
  Slot slot;
} JournalStringCopy;

// The last two name a function, by the request's `object` and `file_address`.
typedef enum { CAUSE_PROGRAM, CAUSE_CONTROL, CAUSE_BEFORE, CAUSE_AFTER } DumpCause;

typedef enum {
  REQUEST_HELLO,   // Attach this journal.
  REQUEST_OBJECT,  // Describe the code at `file_offset` of descriptor `fd`, named `text`.
  REQUEST_VDSO,    // Describe the vDSO.
  REQUEST_AREAS,   // Attach `segment`, which holds `area_count` more areas.
  REQUEST_HARVEST, // Read the finished areas, and free them.
  REQUEST_RESTART, // Read every area, whose frames are closed. The journal then starts again.
  REQUEST_WARNING, // Put `text` in the profile.
  REQUEST_DUMP,    // Take the areas that are outside into a part named `text`, for `cause`.
  REQUEST_ZERO,    // Take them, and forget all since the last dump.

  // Only for the stand-in.
  REQUEST_MAY_FOLLOW, // Is an exec to run natively, because of its program or an argument, `text`?
  REQUEST_EXEC,       // The process is about to start a new translator.
  REQUEST_END,        // The process is about to end. Its other threads stand still.
} RequestKind;

typedef struct {
  _Atomic uint32_t is_answered;
  uint32_t kind;
  uint32_t process_id;
  int32_t fd, segment;
  uint32_t area_count, is_program;
  uint32_t cause, thread_number;
  uint64_t file_offset, device, inode;
  char text[TEXT_SIZE];

  uint32_t object; // The reply. OBJECT_GENERATED when the file is no ELF object.
  uint32_t first_bounds, bounds_count;
  uint64_t file_address;
  ObjectData data;
  int32_t kept_fd; // The recorder's descriptor for the file, or -1.
  uint32_t is_skipped;
} Request;

enum {
  FUNCTION_LIMIT = 2 << 20,
  CALL_LIMIT = 2 << 20,
  BLOCK_LIMIT = 4 << 20,
  EXIT_LIMIT = 8 << 20,
  INSTRUCTION_LIMIT = 64 << 20,
  PROBE_LIMIT = 8 << 20,
  SYSTEM_CALL_LIMIT = 1 << 18,
  STRING_COPY_LIMIT = 1 << 20,
};

typedef struct {
  _Atomic uint32_t functions, calls, blocks, exits, instructions, system_calls, string_copies;
} JournalCounts;

// The process's switch. Each time it is set, the threads' own follow it.
typedef struct {
  uint32_t is_on;
  _Atomic uint32_t settings; // How often it has been set.
} ProcessSwitch;

// With the threads stopped. Valgrind ignores a setting that changes nothing.
static inline void process_switch_set(ProcessSwitch *process, uint32_t is_on, uint32_t stand_in) {
  uint32_t is_news = !stand_in || process->is_on != is_on;
  process->is_on = is_on;
  process->settings += is_news;
}

typedef struct {
  JournalCounts counts; // A row is whole before it is counted.
  Request request;
  _Atomic uint32_t is_closed; // Whoever sets it, the recorder too, keeps threads from going inside.
  ProcessSwitch collection;
  char command[TEXT_SIZE];
  JournalFunction functions[FUNCTION_LIMIT];
  JournalCall calls[CALL_LIMIT];
  JournalBlock blocks[BLOCK_LIMIT];
  JournalExit exits[EXIT_LIMIT];
  uint8_t instructions[INSTRUCTION_LIMIT];
  JournalProbe probes[PROBE_LIMIT];
  JournalSystemCall system_calls[SYSTEM_CALL_LIMIT];
  JournalStringCopy string_copies[STRING_COPY_LIMIT];
  _Alignas(PAGE_BYTES) char first_area[];
} Journal;
