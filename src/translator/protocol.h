// The memory that the translator shares with the recorder, and all that the two
// have in common. It is System V shared memory, which needs no descriptor: the
// program may close them all, and sees none of ours.
//
//   Session     one for the run: a doorbell, and tables of function bounds
//   Journal     one for each program image: what was translated, append only
//   ThreadArea  one for each thread: its counters, shadow stack and calling-context tree
//
// The translator never reports a count. The recorder reads them when a thread or
// process has ended, however it ended.
#pragma once
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

// The last variable of the translator's environment: "=SESSION[:STATE],FD,LIMITS,PATH".
// STATE is what an exec passes on: the switches, then a Continuation, all joined by colons. FD is
// the open program, or -1 on the first launch, when PATH may be a script. LIMITS are the soft and
// hard limits that the program has set on its data and on its address space.
#define LAUNCH_VARIABLE "QUERN_LAUNCH"
#define LAUNCH_NO_LIMITS "-1,-1,-1,-1"

// Replaces the first letter of variables that are meant for the program's
// dynamic loader, so that the translator's own loader ignores them.
#define HIDDEN_VARIABLE_MARK '\1'

// Returns the true first letter of such a variable, whether it is hidden or not, and otherwise 0.
static inline char loader_variable_initial(const char *variable) {
  static const char *const PREFIXES[] = {"LD_", "GLIBC_TUNABLES=", NULL};
  for (const char *const *prefix = PREFIXES; *prefix; prefix++)
    if ((*variable == **prefix || *variable == HIDDEN_VARIABLE_MARK) &&
        strncmp(variable + 1, *prefix + 1, strlen(*prefix) - 1) == 0)
      return **prefix;
  return 0;
}

enum { MEBIBYTE = 1 << 20, PAGE_BYTES = 4096, TEXT_SIZE = 4096 };

// The exit statuses with which a translator gives up.
enum { FAILURE_INTERNAL = 125, FAILURE_CANNOT_RUN = 126, FAILURE_NOT_FOUND = 127 };

// A segment has this key until it is marked for removal, a moment after it is made. So one
// whose maker was killed in that moment can be told from other programs' segments.
static inline int32_t segment_key(int32_t maker_process_id) {
  enum { KEY_BASE = 0x71c00000 };
  return KEY_BASE + maker_process_id;
}

// ---- Settings ----

// What is counted beside instructions, in the order of a profile's events.
typedef enum {
  EVENT_NONE,
  EVENT_DR,
  EVENT_DW,
  EVENT_I1MR,
  EVENT_D1MR,
  EVENT_D1MW,
  EVENT_ILMR,
  EVENT_DLMR,
  EVENT_DLMW,
  EVENT_BC,
  EVENT_BCM,
  EVENT_BI,
  EVENT_BIM,
  EVENT_SYS_COUNT,
  EVENT_SYS_TIME,
  EVENT_SYS_CPU_TIME,
  EVENT_KIND_COUNT,
} EventKind;

// Sets of them, a bit for each.
enum {
  CACHE_EVENTS = (2 << EVENT_DLMW) - (1 << EVENT_DR),
  BRANCH_EVENTS = (2 << EVENT_BIM) - (1 << EVENT_BC),
  SYSTEM_CALL_EVENTS = (2 << EVENT_SYS_CPU_TIME) - (1 << EVENT_SYS_COUNT),
};

typedef enum { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_COUNT } CacheName;

// In bytes. The line's size and the number of sets are powers of two.
typedef struct {
  uint64_t size;
  uint32_t ways, line_size;
} CacheShape;

enum { MOST_FIRST_LEVEL_LINES = 1 << 17, MOST_FIRST_LEVEL_SETS = 1 << 14 };

// The tool of Valgrind's whose client requests and switches are honoured.
typedef enum { STAND_IN_NONE, STAND_IN_CALLGRIND, STAND_IN_CACHEGRIND } StandIn;

// When a thread collects: see translator/guest/collection.h.
typedef struct {
  uint32_t starts_off;      // Each thread's own switch.
  uint32_t starts_disabled; // The process's, which only a stand-in has: its instrumentation.
  uint32_t is_only_inside;  // Functions with WATCH_COLLECT. Otherwise they toggle.
  uint32_t includes_spawned;
} CollectionSettings;

typedef struct {
  uint32_t events;
  uint32_t stand_in;
  CollectionSettings collection;
  CacheShape caches[CACHE_COUNT];
  uint32_t counts_modify_as_write; // As Callgrind does. Cachegrind counts it as a read.
  uint32_t follows_data;           // Misses are also charged to the data that they were for.
  uint32_t stack_limit;            // The most call paths to keep apart, or 0 to record none.
  uint32_t is_repeatable;
  uint64_t output_device, output_folder_inode;
} Settings;

// Counters that are kept for each event lie in a row, in the order of the events that are on.
#define EACH_EVENT(event, events)                                                                  \
  for (EventKind event = EVENT_NONE + 1; (events) >> (event); (event)++)                           \
    if ((events) >> (event)&1)

static inline uint32_t event_position(uint32_t events, EventKind event) {
  return (uint32_t)__builtin_popcount(events & ((1U << event) - 1));
}

// ---- Data. Addresses are as in the object's file. ----

typedef uint32_t OwnerId;
enum { OWNER_OTHER, OWNER_STACK, OWNER_THREAD_LOCAL, OWNER_HEAP, FIRST_NAMED_OWNER };
enum { OWNER_LIMIT = 2 << 20, MOST_OWNERS_COUNTED = 1 << 17 };

// What a function is to the heap. Allocators are told apart by their parameters.
typedef enum {
  ROLE_NONE,
  ROLE_TEMPLATE, // Like the next, but the user's code may be inlined into it.
  ROLE_LIBRARY,  // It allocates for its caller.
  ROLE_MALLOC,
  ROLE_CALLOC,
  ROLE_REALLOC,
  ROLE_MEMALIGN,
  ROLE_POSIX_MEMALIGN,
  ROLE_FREE,
} FunctionRole;

// What misses are charged to: an object, a variable, or a call that allocates. The rows also serve
// to list the functions that have a role.
typedef struct {
  uint64_t address, size;
  uint64_t function, blocks; // These and `size` for a site: its function's entry, and its total.
  uint32_t object;
  uint8_t is_site, role;
} DataOwner;

// An object's rows: itself, its variables, and its functions. Both lists are sorted.
typedef struct {
  OwnerId whole;
  uint32_t variable_count, function_count, is_library;
  uint64_t thread_local_size;
} ObjectData;

typedef struct {
  uint64_t first_level[2], last_level[2]; // Reads, and writes.
  OwnerId owner;
} OwnerMisses;

// A thread's first slots, if data is followed.
typedef struct {
  uint32_t count;
  OwnerMisses misses[MOST_OWNERS_COUNTED];
  uint32_t positions[OWNER_LIMIT]; // In `misses`, from 1.
} DataCounts;

// ---- Session ----

// What entering or leaving a function does.
typedef enum {
  WATCH_COLLECT,
  WATCH_DUMP_BEFORE,
  WATCH_DUMP_AFTER,
  WATCH_ZERO_BEFORE,
  WATCH_KIND_COUNT,
} WatchKind;

enum { BOUNDS_SKIPPED = 1 << WATCH_KIND_COUNT };

typedef struct {
  uint64_t start, end, entry; // As in the object's file.
  uint32_t is_stubs;
  uint32_t watches; // A bit for each WatchKind, and BOUNDS_SKIPPED.
} Bounds;

// Why a process's counts stop, left where even one without a journal can write it.
typedef struct {
  uint32_t process_id;
  uint32_t status; // With which the translator ended the process, or 0 if it goes on.
  char text[TEXT_SIZE];
} Notice;

typedef enum { CONTROL_DUMP, CONTROL_ZERO, CONTROL_ON, CONTROL_OFF } ControlCommand;
typedef enum { CONTROL_IDLE, CONTROL_ASKED, CONTROL_DONE, CONTROL_FAILED } ControlState;

// Where `quern control` speaks to the recorder. Translators leave it alone.
typedef struct {
  _Atomic uint32_t sender; // A process id, or 0 while it is free.
  _Atomic uint32_t state;
  uint32_t command, process_id;
  char text[TEXT_SIZE]; // A dump's name, and then why it failed.
} Control;

// What the processes of a repeatable run know of each other: see translator/repeatable/clock.h.
typedef struct {
  _Atomic uint64_t latest_ns;
  _Atomic uint32_t latest_caller; // The process that last began a system call.
} SharedTime;

enum { VDSO_SIZE = PAGE_BYTES };

#define SESSION_MARK UINT64_C(0x2e6e726575712e31)

enum { INBOX_SIZE = 64, NOTICE_LIMIT = 64, BOUNDS_LIMIT = 32 << 20 };

typedef struct {
  uint64_t mark;
  // A robust futex that the recorder holds: the kernel marks it if the recorder dies.
  _Atomic uint32_t recorder;
  _Atomic uint32_t doorbell;
  _Atomic uint32_t inbox[INBOX_SIZE]; // One more than the id of a journal with a request.
  _Atomic uint32_t notice_count;
  Notice notices[NOTICE_LIMIT]; // A ring, which keeps the latest.
  char translator_path[TEXT_SIZE];
  Settings settings;
  Control control;
  SharedTime time;
  char vdso[VDSO_SIZE]; // For a repeatable run.
  Bounds bounds[BOUNDS_LIMIT];
  _Atomic uint64_t owner_count;
  DataOwner owners[OWNER_LIMIT];
} Session;

// Returns the first, or 0 if there is no room.
static inline OwnerId session_new_owners(Session *session, uint32_t count) {
  uint64_t first = FIRST_NAMED_OWNER + atomic_fetch_add(&session->owner_count, count);
  return first + count <= OWNER_LIMIT ? (OwnerId)first : 0;
}

// ---- Threads ----

// A counter, named by its offset in every ThreadArea.
typedef uint32_t Slot;

// The shadow stack is a machine stack: translated code pushes and returns through it.
typedef struct {
  // Where translated code goes on after the call, which also tells which call it was. The
  // translator's own frames hold FRAME_NAMES_CALL and a call's id, or a mark below FRAME_MARKS.
  uint64_t landing;
  uint64_t total;         // The thread's running total when the call began.
  uint64_t stack_pointer; // The program's, once it has returned.
} Frame;

#define FRAME_NAMES_CALL (UINT64_C(1) << 63)
enum { FRAME_MARKS = 16 };

typedef enum { AREA_FREE, AREA_RUNNING, AREA_FINISHED } AreaState;

// See translator/guest/presence.h.
typedef enum {
  PRESENCE_OUTSIDE,
  PRESENCE_INSIDE,
  PRESENCE_BEING_NUDGED,
  PRESENCE_NUDGED,
  PRESENCE_NUDGED_TWICE,
} Presence;

enum {
  AREA_SIZE = 256 * MEBIBYTE, // The shadow stack grows down from here.
  AREA_SIMULATION_START = PAGE_BYTES,
  AREA_SLOTS_START = 10 * MEBIBYTE,
  AREA_EVIDENCE_START = 58 * MEBIBYTE, // See protocol_evidence.h. Counters stop here.
  AREA_SLOTS_END = 64 * MEBIBYTE,
  THREAD_NAME_SIZE = 16,
};

// The start of a thread's area, to which its GS base points.
typedef struct {
  uint64_t total; // Instructions so far, less the block's potential and open calls' pending.
  uint64_t top;   // The address of the innermost Frame.
  uint64_t saved_scratch, saved_rax, saved_flags;
  uint64_t exit; // Why translated code was left.
  uint64_t thread, resume, saved_rsp;
  uint64_t guest_gs_base;
  uint64_t rseq_word; // The address of the `rseq_cs` that the thread registered, or 0.
  uint64_t address;   // Of this area in the program, to make sense of `top`.
  uint64_t events[EVENT_KIND_COUNT]; // Running totals.
  uint64_t saved_rcx;

  uint64_t timed_total; // How much of `total` has passed as time, in a repeatable run.

  _Atomic uint32_t state;
  uint32_t is_settled; // Outside translated code, with `total` and the counters in agreement.
  _Atomic uint32_t presence;
  // A dump or a zero has had its counts and its open calls' cost so far, while the thread was
  // outside. The thread clears them before it runs again.
  _Atomic uint32_t is_taken;
  uint32_t process_id, parent_process_id, number;
  uint32_t thread_id; // The kernel's.
  char name[THREAD_NAME_SIZE];
} ThreadArea;

// A nudge is a queued signal whose value is the area's `thread`. The first is SIGTRAP. A thread
// that stays inside gets a second, which glibc and musl keep programs from blocking.
enum { FIRST_NUDGE = 5, SECOND_NUDGE = 33, PAUSES_BEFORE_SECOND_NUDGE = 20 };

// Returns the signal to send, before nudge_end(); or 0 if none is due.
static inline int nudge_begin(ThreadArea *area, int pauses) {
  uint32_t state = area->presence;
  int number = state == PRESENCE_INSIDE ? FIRST_NUDGE : 0;
  if (state == PRESENCE_NUDGED && pauses >= PAUSES_BEFORE_SECOND_NUDGE)
    number = SECOND_NUDGE;
  return number && atomic_compare_exchange_strong(&area->presence, &state, PRESENCE_BEING_NUDGED)
             ? number
             : 0;
}

static inline void nudge_end(ThreadArea *area, int number) {
  area->presence = number == FIRST_NUDGE ? PRESENCE_NUDGED : PRESENCE_NUDGED_TWICE;
}

// ---- Journal. Row 0 of each table means "none". Addresses are the running program's. ----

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

// ---- Call paths. With a stack limit, a thread's area goes on past AREA_SIZE. ----

// A node's offset in words within its tree.
typedef uint32_t NodeId;
enum {
  ROOT_NODE = 0,
  MOST_STACKS = 4 << 20,
  MOST_STACKS_WITH_CYCLES = 1 << 17, // In a larger tree, all recursion is folded.
  STEP_INDEX_BITS = 16,
  STEP_COUNT = 1 << STEP_INDEX_BITS
};

// With the root, the remainder and its children.
#define MOST_STACK_NODES(limit) ((limit) + 2 + FUNCTION_LIMIT)

// Nodes come after their parents. Closing a frame counts a call for its node, and moves the
// instructions since its start there from the node of the frame below, which leaves self costs.
// Other events are charged to the top frame's node whenever that changes.
typedef struct {
  NodeId parent, first_child, siblings[2];
  uint32_t function; // 0 for the remainder.
  uint8_t is_folded, is_merged;
  uint8_t is_reentry;   // Its function is also further up the path.
  uint8_t loses_frames; // A fold to it left out a function.
  int64_t calls, instructions, events[];
} StackNode;

// An entry in a cache of where a call from a node leads.
typedef struct {
  uint32_t negated_key;
  NodeId node;
} StackStep;

// Zeroes are an empty tree.
typedef struct {
  StackStep steps[STEP_COUNT];
  uint64_t charged_events[EVENT_KIND_COUNT]; // How much of each running total the nodes have.
  _Atomic uint32_t count;                    // Less the root.
  uint64_t nodes[];
} StackTree;

// Each frame's node lies this far above it, so that frames are no larger without stacks.
enum { FRAME_STEP_DISTANCE = AREA_SIZE - AREA_SLOTS_END };
enum { AREA_TREE_START = AREA_SIZE + FRAME_STEP_DISTANCE };

static inline StackStep *frame_step(const Frame *frame) {
  return (StackStep *)((char *)frame + FRAME_STEP_DISTANCE);
}

static inline uint32_t stack_node_words(const Settings *settings) {
  return sizeof(StackNode) / sizeof(uint64_t) + event_position(settings->events, EVENT_KIND_COUNT);
}

static inline size_t area_size(const Settings *settings) {
  size_t words = (size_t)MOST_STACK_NODES(settings->stack_limit) * stack_node_words(settings);
  size_t end = AREA_TREE_START + sizeof(StackTree) + words * sizeof(uint64_t);
  return settings->stack_limit ? (end / MEBIBYTE + 1) * MEBIBYTE : AREA_SIZE;
}
