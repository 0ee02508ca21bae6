// Turns snapshots into paths. A stack that does not reach its thread's entry, or that does only by
// memory that may have changed, starts with a mark that says so.
#pragma once
#include "record/code_files.h"
#include "record/sample/build/live_stack.h"
#include "record/sample/build/paths.h"
#include "record/sample/notes.h"

// Set the first four and zero the rest.
typedef struct {
  Symbolizer *symbolizer;
  Paths *paths;
  CodeFiles *files;
  bool may_lack_mappings; // Nothing tells of each as it is made.
  LocationIds frames;
  VEC(uint8_t) object_kinds;
  uint64_t ends[UNWIND_END_COUNT], unverified_count, guessed_count;
} Stacks;

// When a process's mappings were last read for want of one. Zeroed, they never were.
typedef struct {
  int64_t read_ns, pause_ns;
  uint64_t digest;
} MappingSearch;

// Set the ids and `search`, and zero the rest.
typedef struct {
  uint32_t process_id;
  MappingSearch *search;
  StackBounds signal_stack; // The agent's.
  LiveStack live;
  Trail trail;
} StackOwner;

// Gives the user's frames of a note's snapshot. Returns false if they are the agent's handler's.
bool stacks_unwind(Stacks *stacks, StackOwner *owner, const Note *note, PathId *path);

PathId stacks_enter_kernel(Stacks *stacks, PathId path, const Snapshot *snapshot);

void stacks_warn(const Stacks *stacks, Profile *profile);

void stack_owner_free(StackOwner *owner);
void stacks_free(Stacks *stacks);
