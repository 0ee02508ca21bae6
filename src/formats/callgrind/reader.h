// What the pieces of the Callgrind reader share. Their errors hold only the
// cause; read.c adds the file and the line.
#pragma once
#include "formats/callgrind/events.h"
#include "formats/callgrind/names.h"
#include "formats/graph_rows.h"
#include "formats/input.h"

typedef enum { POSITION_ADDRESS, POSITION_BLOCK, POSITION_LINE, POSITION_KIND_COUNT } PositionKind;

typedef struct {
  uint64_t of[POSITION_KIND_COUNT];
} Position;

// Writers give lines below zero, or -1 as unsigned, for code that has none.
static inline uint32_t position_line(const Position *position) {
  return position->of[POSITION_LINE] <= UINT32_MAX ? (uint32_t)position->of[POSITION_LINE] : 0;
}

static inline uint64_t position_address(const Position *position) {
  return position->of[POSITION_ADDRESS] ? position->of[POSITION_ADDRESS]
                                        : position->of[POSITION_BLOCK];
}

// A `summary:` or `totals:` line.
typedef struct {
  int64_t costs[PROFILE_EVENT_LIMIT];
  size_t count;
  bool is_given, is_unchecked;
} StatedTotal;

// The header of the part that is being read. Most of it carries over to the next.
typedef struct {
  Part part;
  uint32_t thread_number;
  VEC(char) description;
  PositionKind positions[POSITION_KIND_COUNT];
  size_t position_count;

  StringId creator;
  bool has_version, has_description;
  bool is_open; // It has a line, so there is a part to close.
  bool has_body;
  bool has_last_line; // `totals:`, or a `summary:` that follows the body.
  ThreadId thread;    // Set with `has_body`.
  StatedTotal summary, totals;
  uint64_t sums[PROFILE_EVENT_LIMIT]; // Of self costs, by column; they may wrap.
  Map parts, threads;
} Header;

// A `calls=`, `jump=` or `jcnd=` line, which takes its source from the next cost line.
typedef struct {
  enum { PENDING_NOTHING, PENDING_CALL, PENDING_JUMP } kind;
  int64_t count, executed;
  FunctionId callee;
  Location target;
} Pending;

// Where a call or jump goes. What is not given is as at its source.
typedef struct {
  FunctionName name;
  bool has_object, has_file, has_function;
} Target;

typedef struct {
  FunctionName name;      // From the last `ob=`, `fl=` and `fn=`.
  Name file;              // Also from `fi=` and `fe=`.
  bool has_function_file; // There was an `fl=`.
  FunctionId function;
  bool function_is_known; // Looked up only when needed: `fn=` may just define an id.
  Position position;
  Target callee, jump_target;
  FunctionId last_callee;
  bool has_last_callee;
  Pending pending;
} Body;

// One thread's share of a call.
typedef struct {
  ThreadId thread;
  int64_t count, recursive_count;
} CallShare;

// What the notes in our own exports have said; see notes.h.
typedef struct {
  bool are_active;
  InlineId inlined, target_inlined;
  bool has_target_inlined;
  VEC(char) classes;
  size_t next_class;
  VEC(CallShare) shares; // They stand in for the figures of the next call.
  Values share_costs;
} Notes;

typedef struct {
  Input *input;
  Profile *profile;
  EventList events;
  Names names;
  GraphRows rows;
  Header header;
  Body body;
  Notes notes;
  bool has_call_counts, has_jumps;
  bool has_wrapped_costs, has_rounded_costs;
  uint32_t decimals;                  // Of every cost so far.
  int64_t costs[PROFILE_EVENT_LIMIT]; // Of the current line.
} Reader;

// header.c: "key: value" lines, and the parts and threads that they make.
void header_start_file(Reader *reader);
bool header_read_line(Reader *reader, Str key, Cursor value, Error *error);
bool header_start_body(Reader *reader, Error *error);
bool header_lacks_last_line(const Reader *reader);
void header_close_part(Reader *reader);
void header_free(Header *header);

// body.c
bool body_read_line(Reader *reader, Str key, Cursor value, Error *error);

// costs.c
bool body_read_costs(Reader *reader, Cursor at, Error *error);
bool body_read_plain_costs(Reader *reader, Error *error); // All that follow; see plain_line.h.
bool body_read_position(const Reader *reader, Cursor *cursor, Position *position, Error *error);
bool body_settle_pending(Reader *reader, Error *error); // Before any line that is not of costs.
bool body_add_call(Reader *reader, LocationId site, FunctionId callee, CallShare share,
                   const int64_t *costs, size_t cost_count, Error *error);
FunctionId body_function(Reader *reader);

// odd_costs.c: like scan_costs(), and for fractions and wrapped negatives too.
bool odd_costs_scan(Reader *reader, Cursor at, int64_t *costs, size_t limit, size_t *count,
                    Error *error);
void odd_costs_finish(Reader *reader);

// notes_read.c
bool notes_read_line(Reader *reader, Cursor at, Error *error);
void notes_stop(Reader *reader);
void notes_free(Notes *notes);
