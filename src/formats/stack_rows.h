// Builds a profile from call stacks. Each row is found or added by its key, so memory follows the
// distinct rows, however often a file repeats them. For one sample:
//
//   StackPlace place = {0};
//   for each frame, outermost first: stack_rows_push(rows, &place, &frame, error)
//   stack_rows_add(rows, stack_rows_cost(rows, thread, place), event, value, error)
//
// and at the end stack_rows_finish(). An error gives only the cause; the reader adds the position.
// The builder must add all of the profile's events, inlined calls, locations, stacks and costs.
#pragma once
#include "base/error.h"
#include "model/profile.h"

enum { STACK_DEPTH_LIMIT = 1000000 };

typedef struct StackRows StackRows;

// A frame as a file names it. Whatever is unknown stays zero.
typedef struct {
  Str name; // Mangled or not. Without one, it is "[unknown]".
  ObjectId object;
  Str defined_file; // With the line, it tells apart functions of one name.
  uint32_t defined_line;
  Str file; // Where the frame stands: at its call, or for the innermost one at the sample.
  uint32_t line;
  uint64_t address; // As in the object's file.
  bool is_inlined;  // Into the frame before it.
} NamedFrame;

// A stack, and where its innermost frame stands. Zeroed, it is the empty stack.
typedef struct {
  StackId stack;
  LocationId location;
  uint32_t depth;
} StackPlace;

#define AUTO_STACK_ROWS __attribute__((cleanup(stack_rows_free_pointed)))

StackRows *stack_rows_new(Profile *profile);
void stack_rows_free(StackRows *rows);
void stack_rows_free_pointed(StackRows **rows);

// An event is known by its name, and may come at any time. Fails past the limit of events.
bool stack_rows_event(StackRows *rows, Str name, Str unit, EventId *event, Error *error);

// Raises an event's decimals, and scales the values that it has so far.
bool stack_rows_raise_decimals(StackRows *rows, EventId event, uint32_t decimals, Error *error);

// An empty path is OBJECT_UNKNOWN. The build id is in hexadecimal, or empty.
ObjectId stack_rows_object(StackRows *rows, Str path, Str build_id);

// A process, known by its id. The first command that is not empty is kept.
PartId stack_rows_part(StackRows *rows, uint32_t process_id, Str command);

// `key` is whatever the file knows the thread by. Threads are numbered as they come, and keep the
// last name that is not empty.
ThreadId stack_rows_thread(StackRows *rows, PartId part, uint64_t key, Str name);

// For a file that knows neither processes nor threads.
ThreadId stack_rows_only_thread(StackRows *rows);

// Known by the frame's object, name and place of definition.
FunctionId stack_rows_function(StackRows *rows, const NamedFrame *frame);

// The location of a frame; one that is inlined lies in the function of `outer`, if that is known.
// A reader whose file numbers its frames can keep these, and go on with stack_rows_enter().
// Not after binary_symbolize(), which changes the keys.
LocationId stack_rows_locate(StackRows *rows, LocationId outer, const NamedFrame *frame);

// For a reader that gathers a stack's frames before it enters them.
bool stack_rows_check_depth(size_t depth, Error *error);

// Says that a location with no function will have one by stack_rows_finish(), as in generated code.
// Until then, the function of its stacks is no id.
void stack_rows_await_functions(StackRows *rows);

// Moves `place` into a call of the function that `location` is in. Fails past the limit of frames.
bool stack_rows_enter(StackRows *rows, StackPlace *place, LocationId location, Error *error);

// Locates the frame and enters it. An inlined frame moves only the place's location.
bool stack_rows_push(StackRows *rows, StackPlace *place, const NamedFrame *frame, Error *error);

// Returns a row of the profile's `stack_costs`. Its values are there once the builder has finished.
uint32_t stack_rows_cost(StackRows *rows, ThreadId thread, StackPlace place);

// These fail if the sum of all magnitudes overflows. Adding calls gives the profile call counts.
bool stack_rows_add(StackRows *rows, uint32_t cost, EventId event, int64_t value, Error *error);
bool stack_rows_add_calls(StackRows *rows, uint32_t cost, int64_t calls, Error *error);

// Stores the values and derives `costs` and `calls`. Call it once, before or after symbolizing.
void stack_rows_finish(StackRows *rows);
