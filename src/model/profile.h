// The one model that recorders and readers fill and that analysis reads: tables
// of plain rows, joined by 32-bit ids, with interned strings.
//
// An id is a row's index. Row 0 of objects, functions, inlines, locations and stacks is
// all zeroes and means "unknown" or "none"; so does string 0, and line 0.
// Rows of costs, calls and jumps may repeat a key: their figures add up.
#pragma once
#include "base/arena.h"
#include "base/strings.h"
#include "base/vec.h"
#include "model/evidence.h"
#include "model/heap.h"
#include "model/instruction_class.h"
#include "model/screen.h"
#include "model/waits.h"

#include <stdint.h>

typedef uint32_t EventId;
typedef uint32_t ObjectId;
typedef uint32_t FunctionId;
typedef uint32_t InlineId;
typedef uint32_t LocationId;
typedef uint32_t PartId;
typedef uint32_t ThreadId;
typedef uint32_t DatumId;
typedef uint32_t StackId;
typedef uint32_t TrackId;

enum { OBJECT_UNKNOWN = 0, FUNCTION_UNKNOWN = 0, INLINE_NONE = 0, LOCATION_UNKNOWN = 0 };
enum { STACK_EMPTY = 0 };
enum { PROFILE_EVENT_LIMIT = 1024 };

typedef struct {
  StringId name, unit, description;
  uint32_t decimals; // A stored value is the true one times ten to this power.
  StringId formula;  // Set when the values were derived from other events'.
} Event;

typedef enum {
  OBJECT_IS_PROGRAM = 1 << 0,    // A process's main executable.
  OBJECT_IS_SYSTEM = 1 << 1,     // Installed with the system rather than built by the user.
  OBJECT_LACKS_SYMBOLS = 1 << 2, // Some of its functions have addresses for names.
  OBJECT_LACKS_LINES = 1 << 3,
  OBJECT_IS_OPTIMISED = 1 << 4, // Its debug data says so of each unit that ran.
} ObjectFlag;

// An executable, a library, or a place for generated code.
typedef struct {
  StringId path, build_id; // The build id is in hexadecimal.
  StringId debug_advice;   // How to get the names or lines that it lacks.
  uint32_t flags;
} Object;

// A symbol: code that was inlined into it is its own.
typedef struct {
  uint64_t address;   // Of its entry, as in the object's file; 0 when unknown.
  StringId name;      // "Index::add"
  StringId full_name; // "void Index::add(std::string const&)"
  ObjectId object;
  StringId file;
  uint32_t line;
} Function;

// One inlined call. A parent's id is smaller than its children's.
typedef struct {
  InlineId parent; // INLINE_NONE when the call stands in the function itself.
  StringId name, full_name;
  StringId file; // Where the inlined function is defined.
  uint32_t line;
  StringId call_file; // Where its parent calls it.
  uint32_t call_line;
} Inline;

// An instruction, or a line where addresses are unknown, within one function.
typedef struct {
  uint64_t address; // As in the object's file; 0 when unknown.
  FunctionId function;
  StringId file; // The innermost position: within `inlined`, if there is one.
  uint32_t line;
  InlineId inlined;
  uint32_t instruction_class;
} Location;

typedef enum { PART_IS_CUT_SHORT = 1 << 0 } PartFlag;

// One program image in one process, or one dump of it.
typedef struct {
  uint32_t process_id, parent_process_id; // 0 when unknown.
  uint32_t dump;                          // 0 when the run was not split into dumps.
  StringId command;
  StringId description; // Free text, a fact to a line.
  uint32_t flags;
  int64_t size;  // Of the input, in a profile of `quern scale`; otherwise 0.
  uint32_t rank; // Of its process in a parallel job, plus one; 0 outside any.
  StringId host; // These three only with a rank, and the last two where the launcher tells them.
  StringId job;
  uint32_t job_size;
} Part;

typedef struct {
  PartId part;
  uint32_t number; // From 1 within the process, in order of creation; 0 when unknown.
  StringId name;
  uint32_t system_id; // As the system knew it; 0 when unknown.
} Thread;

// What a profiler attached to samples. Those with one set of labels are a thread.
typedef struct {
  int64_t number;
  ThreadId thread;
  StringId key, text, unit; // The text is empty for a number.
} Label;

// Self cost. Its values are in `cost_values`.
typedef struct {
  ThreadId thread;
  LocationId location;
} Cost;

// Calls from one site to one function. Their inclusive cost is in `call_values`.
typedef struct {
  int64_t count;
  int64_t recursive_count; // Those of `count` that found the callee already on the stack.
  ThreadId thread;
  LocationId site; // LOCATION_UNKNOWN for no caller, or an unknown one: see call_is_root().
  FunctionId callee;
} Call;

// Jumps within a function. A conditional jump that was never taken needs no row.
typedef struct {
  int64_t taken;
  int64_t executed; // Taken or not; 0 for a jump that is not conditional.
  ThreadId thread;
  LocationId from, to;
} Jump;

// The bytes that one `rep movs` instruction moved.
typedef struct {
  int64_t bytes;
  ThreadId thread;
  LocationId location;
} Copy;

typedef struct {
  Str text;
  int64_t modified_s; // Since the epoch.
  StringId file;
} Source;

// A run of machine code. A function may have several, such as a cold part.
typedef struct {
  Str bytes;
  uint64_t address;
  FunctionId function;
} Code;

typedef enum {
  FORM_READS = 1 << 0,
  FORM_WRITES = 1 << 1,
  FORM_IS_IN_FRAME = 1 << 2,         // It addresses a fixed place in the stack frame.
  FORM_HAS_FRAME_POINTER = 1 << 3,   // Its function does.
  FORM_USES_SPARE_REGISTER = 1 << 4, // One that a compiler turns to after the first few.
  FORM_STORES_A_COPY = 1 << 5,       // Of what was just loaded, untouched.
} FormFlag;

// How a much-run instruction uses memory and registers. Rows are in the order of their locations.
typedef struct {
  LocationId location;
  uint32_t size; // Of its memory operand, in bytes; 0 if it has none.
  uint32_t base,
      offset; // A number for the register that the address starts from, and what is added.
  uint32_t flags;
} Form;

typedef enum {
  DATUM_OTHER, // Memory that is none of the rest.
  DATUM_GLOBAL,
  DATUM_HEAP,
  DATUM_STACK,
  DATUM_THREAD_LOCAL,
  DATUM_KIND_COUNT,
} DatumKind;

// Memory that cost is charged to: a variable, or all the blocks that one call allocated.
typedef struct {
  int64_t size, blocks; // Bytes, and for the heap blocks, over the whole run; 0 when unknown.
  uint32_t kind;
  StringId name; // Of a global. One without is all of its object that no symbol covers.
  ObjectId object;
  LocationId site; // Of the allocating call.
} Datum;

// Another division of some events' self cost. Its values are in `data_values`.
typedef struct {
  ThreadId thread;
  DatumId datum;
} DataCost;

typedef enum {
  // It has no function, and stands for calls that got no stacks of their own. If it has children,
  // the frames between them and its parent are unknown.
  STACK_IS_REMAINDER = 1 << 0,
  // Recursion was folded here: calls that found its function on the stack went on from this frame.
  STACK_IS_FOLDED = 1 << 1,
} StackFlag;

// A call path: its parent's, and one more frame. A parent's id is smaller than its children's, so
// one backward pass sums a subtree. A function may repeat on a path, and so may equal siblings.
typedef struct {
  StackId parent; // STACK_EMPTY for an outermost frame.
  FunctionId function;
  LocationId site; // Where the parent calls it, if that is known and is one place.
  uint32_t flags;
} Stack;

// Self cost by call path. Its values are in `stack_values`. Where a profile has stacks, each
// thread's add up to its `costs` in every event; cost with no known path is on STACK_EMPTY.
typedef struct {
  int64_t calls; // That entered the innermost frame, folded ones included.
  ThreadId thread;
  StackId stack;
  LocationId location; // Within the innermost frame, if known.
} StackCost;

// A stack's self cost in an earlier run that the file also held, in the first event. No total has
// it.
typedef struct {
  int64_t value;
  uint32_t decimals;
  ThreadId thread;
  StackId stack;
  LocationId location;
} BaseCost;

// A stretch of the run of a busy loop, or of a call that led to it. Phases come in series.
typedef struct {
  int64_t times, amount; // A loop's runs and iterations, or calls that returned and their Ir.
  ThreadId thread;
  LocationId location; // The loop's header, or the call's site.
  FunctionId callee;   // FUNCTION_UNKNOWN for the loop itself.
  LocationId scan;     // The loop's header.
  uint32_t flags;
} Phase;

// System calls that read or wrote something, by the innermost place of the user's that led to them.
typedef struct {
  int64_t count, bytes;
  int64_t small_count; // Those that asked for SMALL_TRANSFER_BYTES or fewer.
  ThreadId thread;
  LocationId site;
  uint32_t flags;
} Transfer;

// When cost arose: a further division of the `stack_costs` of those threads that have samples. Its
// values are in `sample_values`. All times are on the recording's one clock, whose zero is
// anywhere.
typedef struct {
  int64_t time_ns;
  int64_t duration_ns; // How much of the thread's time it stands for, from then on; 0 if unknown.
  ThreadId thread;
  StackId stack;
  LocationId location;
} Sample;

typedef enum {
  SPAN_CALL, // One call of the stack's innermost function. A thread's calls nest.
  SPAN_LIFE, // From the thread's start to its end.
  SPAN_RUNNING,
  SPAN_RUNNABLE, // Waiting only for a processor.
  SPAN_WAITING,
  SPAN_KIND_COUNT, // Kinds from here on are a later release's, and are passed over.
} SpanKind;

// A stretch of a thread's time. It carries no cost.
typedef struct {
  int64_t start_ns, duration_ns;
  ThreadId thread;
  uint32_t kind;
  StackId stack; // Where the thread was, if known.
} Span;

typedef enum { TRACK_IS_OF_MACHINE = 1 << 0 } TrackFlag; // Its part then means nothing.

// A level that changes over time, such as a counter in a trace.
typedef struct {
  PartId part;
  StringId name, unit;
  StringId series; // Tells apart the tracks of one name, which are drawn together.
  uint32_t flags;
} Track;

// A track's level, from this time until its next point.
typedef struct {
  int64_t time_ns;
  double value;
  TrackId track;
} TrackPoint;

typedef enum {
  // Recursive calls carry no cost, and every stack has a root call, so the calls
  // into a function add up to its exact inclusive cost. Imported graphs lack this.
  PROFILE_HAS_EXACT_INCLUSIVE = 1 << 0,
  PROFILE_HAS_CALL_COUNTS = 1 << 1,
  PROFILE_HAS_JUMPS = 1 << 2,
  PROFILE_HAS_ARITHMETIC_CLASSES = 1 << 3, // See InstructionClass.
  PROFILE_IS_REPEATABLE = 1 << 4, // Made with --repeatable. Warnings say where that fell short.
  PROFILE_HAS_ESTIMATED_CALLS = 1 << 5, // Their costs were worked out from their counts.
} ProfileFlag;

#define UNREPEATABLE_WARNING "counts may not repeat" // How those warnings begin.

typedef VEC(int64_t) Values;

typedef struct {
  StringId creator;      // "quern count", "callgrind-3.19.0"
  StringId architecture; // "x86-64"; says how to decode `code`.
  int64_t recorded_s;    // Since the epoch; 0 when unknown.
  uint32_t flags;
  // How coarse time is: the steps within which samples were merged and points thinned out, and the
  // length below which spans were dropped. Each is 0 if nothing was.
  int64_t sample_step_ns, track_step_ns, shortest_span_ns;
  StringId method;          // How samples were taken, and how often: "perf events at 999 Hz".
  uint32_t processor_count; // That the program could use; 0 when unknown.

  Strings strings;
  VEC(Event) events;
  VEC(Object) objects;
  VEC(Function) functions;
  VEC(Inline) inlines;
  VEC(Location) locations;
  VEC(Part) parts;
  VEC(Thread) threads;
  VEC(Label) labels;
  VEC(Cost) costs;
  VEC(Call) calls;
  VEC(Jump) jumps;
  VEC(Copy) copies;
  VEC(Datum) data;
  VEC(DataCost) data_costs;
  VEC(Stack) stacks;
  VEC(StackCost) stack_costs;
  Values stack_values;
  VEC(BaseCost) base_costs;
  Values cost_values, call_values, data_values; // One value for each event, row after row.
  VEC(Phase) phases;
  VEC(Transfer) transfers;
  VEC(Sample) samples;
  Values sample_values;
  VEC(Span) spans;
  VEC(Track) tracks;
  VEC(TrackPoint) track_points;
  VEC(Moment) moments;
  VEC(Holding) holdings;
  VEC(BlockGroup) block_groups;
  VEC(Lock) locks;
  VEC(LockWait) lock_waits;
  VEC(Surface) surfaces;
  VEC(ScreenFrame) screen_frames;
  VEC(Source) sources;
  VEC(Code) code;
  VEC(Form) forms;
  VEC(StringId) warnings; // What is estimated, lost or cut short.
  Arena arena;            // Holds the bytes of sources and code.

  // Not stored. Where a profile holds no source, its reader may offer the text of its files.
  Str (*find_source)(void *context, StringId file);
  void *source_context;
} Profile;

#define AUTO_PROFILE __attribute__((cleanup(profile_free_pointed)))

Profile *profile_new(void);
void profile_free(Profile *profile);
void profile_free_pointed(Profile **profile);

// These return the new row's values, zeroed, which hold until the next row is added.
// The events must be complete by then.
int64_t *profile_add_cost(Profile *profile, Cost cost);
int64_t *profile_add_call(Profile *profile, Call call);
int64_t *profile_add_data_cost(Profile *profile, DataCost cost);
int64_t *profile_add_stack_cost(Profile *profile, StackCost cost);
int64_t *profile_add_sample(Profile *profile, Sample sample);

// A warning that is already there is not repeated.
void profile_warn(Profile *profile, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The command that the user typed.
StringId profile_first_command(const Profile *profile);

// Whether a function is a frame of STATES_OBJECT.
bool profile_is_state(const Profile *profile, FunctionId function);

// Returns WAIT_CAUSE_COUNT for a function that is no cause of waiting.
WaitCause profile_wait_cause(const Profile *profile, FunctionId function);

static inline StringId profile_intern(Profile *profile, Str text) {
  return strings_intern(&profile->strings, text);
}

static inline Str profile_string(const Profile *profile, StringId id) {
  return strings_get(&profile->strings, id);
}

static inline bool location_has_same_position(const Location *a, const Location *b) {
  return a->function == b->function && a->file == b->file && a->line == b->line &&
         a->inlined == b->inlined;
}

static inline int64_t *profile_cost_values(const Profile *profile, size_t row) {
  return profile->cost_values.items + row * profile->events.count;
}

static inline int64_t *profile_call_values(const Profile *profile, size_t row) {
  return profile->call_values.items + row * profile->events.count;
}

static inline int64_t *profile_data_values(const Profile *profile, size_t row) {
  return profile->data_values.items + row * profile->events.count;
}

static inline int64_t *profile_stack_values(const Profile *profile, size_t row) {
  return profile->stack_values.items + row * profile->events.count;
}

static inline int64_t *profile_sample_values(const Profile *profile, size_t row) {
  return profile->sample_values.items + row * profile->events.count;
}

static inline bool profile_has_stacks(const Profile *profile) {
  return profile->stacks.count > 1;
}
